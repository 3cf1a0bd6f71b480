#include "analysis/layout/type_layout.h"

#include <llvm/Support/FormatVariadic.h>

#include "analysis/layout/value_bits.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::CXXRecordDecl;
using clang::QualType;

const clang::ClassTemplateSpecializationDecl* as_std(QualType type, llvm::StringRef name) {
  const auto* instance =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance != nullptr && instance->isInStdNamespace() && instance->getName() == name
             ? instance
             : nullptr;
}

/// Its own `operator new` may put such an object in memory that the device can reach as it is.
bool has_own_allocator(QualType type, const clang::ASTContext& ast) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  const auto allocators = record->lookup(ast.DeclarationNames.getCXXOperatorName(clang::OO_New));
  // Eigen's, for one, only aligns. It is the user's own that call cudaMallocManaged.
  return llvm::any_of(
             allocators,
             [&](const clang::NamedDecl* allocator) {
               return !ast.getSourceManager().isMacroBodyExpansion(allocator->getLocation());
             }) ||
         llvm::any_of(record->bases(), [&](const clang::CXXBaseSpecifier& base) {
           return has_own_allocator(base.getType(), ast);
         });
}

class ShapeBuilder {
 public:
  explicit ShapeBuilder(const Unit& unit) : unit_(unit), ast_(unit.ast) {}

  Shape build(QualType type, bool keeps_host_pointers) {
    shape_.size = size_of(type);
    if (const auto* array = ast_.getAsConstantArrayType(type)) {
      shape_.elements = ast_.getConstantArrayElementCount(array);
    }
    Part whole;
    whole.keeps_host_pointers = keeps_host_pointers;
    list_for(type, whole);
    if (!lists_.front().empty()) write_table();
    if (!shape_.address && !shape_.vtable && shape_.size <= largest_baked_object) {
      shape_.value_bits = value_bits_of(ast_.getBaseElementType(type), ast_);
    }
    return std::move(shape_);
  }

 private:
  /// Where a subobject is, within the object or within the element of an array or a container.
  struct Part {
    std::string path;
    uint64_t offset = 0;
    clang::SourceLocation declared;
    bool keeps_host_pointers = false;
    bool is_owned = false;
  };

  struct Row {
    FieldRow row;
    QualType element;
    std::optional<size_t> element_list;
  };

  uint64_t size_of(QualType type) const { return ast_.getTypeSizeInChars(type).getQuantity(); }

  void note(std::optional<Note>& fact, clang::SourceLocation where, const llvm::Twine& text) const {
    if (!fact) fact = unit_.map.note_at(where, text);
  }

  std::string subject(const Part& part) const {
    return part.path.empty() ? "it" : "its member " + quote(llvm::StringRef(part.path).ltrim('.'));
  }

  /// The list of rows for a type. One list serves every array and container of that type.
  size_t list_for(QualType type, Part part) {
    const auto [entry, is_new] = list_indices_.try_emplace(
        {type.getCanonicalType().getTypePtr(), part.keeps_host_pointers, part.is_owned},
        lists_.size());
    const size_t index = entry->second;
    if (is_new) {
      lists_.emplace_back();
      part.path.clear();
      part.offset = 0;
      std::vector<Row> rows;
      visit(type, part, rows);
      lists_[index] = std::move(rows);
    }
    return index;
  }

  void visit(QualType type, const Part& part, std::vector<Row>& rows) {
    if (!type->isReferenceType() && !is_usable(type)) return;
    if (!type->isArrayType()) shape_.types.insert(alias_class(type, ast_));
    if (const auto* array = ast_.getAsConstantArrayType(type)) {
      const uint64_t count = array->getZExtSize();
      record(part, llvm::formatv("{0} elements", count));
      const size_t list = list_for(array->getElementType(), part);
      if (!lists_[list].empty()) {
        rows.push_back({{"array", part.path, part.offset, std::to_string(count)},
                        array->getElementType(),
                        list});
      }
    } else if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
      if (!visit_container(type, part, rows)) visit_class(*record, part, true, rows);
    } else if (!type->isArrayType()) {
      visit_scalar(type, part, rows);
    }
  }

  void record(const Part& part, const std::string& what) {
    shape_.layout.push_back(
        llvm::formatv("{0} is {1} at offset {2}", subject(part), what, part.offset));
  }

  void visit_scalar(QualType type, const Part& part, std::vector<Row>& rows) {
    const auto* complex = type->getAs<clang::ComplexType>();
    if ((complex != nullptr ? complex->getElementType() : type)
            ->isSpecificBuiltinType(clang::BuiltinType::LongDouble)) {
      note(shape_.long_double, part.declared, subject(part) + " is a 'long double'");
    }
    const QualType pointee = type->getPointeeType();
    if (pointee.isNull() || type->isMemberDataPointerType()) {
      record(part, llvm::formatv("a {0}-byte {1}", size_of(type),
                                 type->isFloatingType() ? "floating-point number" : "integer"));
      return;
    }
    record(part, "a pointer");
    note(shape_.address, part.declared, subject(part) + " holds an address");
    if (part.keeps_host_pointers) return;
    if (pointee->isFunctionType()) {
      note(shape_.function_pointer, part.declared, subject(part) + " points to a function");
      rows.push_back({{"function", part.path, part.offset}});
    } else if (pointee->isAnyCharacterType()) {
      rows.push_back({{"text", part.path, part.offset, std::to_string(size_of(pointee))}});
    } else {
      rows.push_back({{"pointer", part.path, part.offset}});
    }
  }

  /// Recognizes libstdc++'s containers with their default allocator or deleter. The size check
  /// rules out its debug mode and its old string, whose pointers are then treated as any others.
  bool visit_container(QualType type, const Part& part, std::vector<Row>& rows) {
    if (part.keeps_host_pointers) return false;
    const auto element_if = [&](llvm::StringRef name, llvm::StringRef policy, uint64_t words) {
      const auto* instance = as_std(type, name);
      const bool matches = instance != nullptr &&
                           size_of(type) == words * size_of(ast_.VoidPtrTy) &&
                           as_std(instance->getTemplateArgs().asArray().back().getAsType(), policy);
      return matches ? instance->getTemplateArgs()[0].getAsType() : QualType();
    };
    Row row{{"", part.path, part.offset}};
    if (const QualType character = element_if("basic_string", "allocator", 4);
        !character.isNull()) {
      row.row.kind = "string";
      row.row.details = std::to_string(size_of(character));
    } else if (!element_if("vector", "allocator", 5).isNull()) {
      row.row.kind = "bit_vector";
    } else if (row.element = element_if("vector", "allocator", 3); !row.element.isNull()) {
      row.row.kind = "vector";
    } else if (row.element = element_if("unique_ptr", "default_delete", 1); !row.element.isNull()) {
      const auto* array = ast_.getAsIncompleteArrayType(row.element);
      row.row.kind = array != nullptr ? "unique_array" : "unique";
      if (array != nullptr) row.element = array->getElementType();
      if (has_own_allocator(row.element, ast_)) return false;
      shape_.owned_types.insert(alias_class(row.element, ast_));
    } else {
      return false;
    }
    record(part, "a container");
    note(shape_.address, part.declared, subject(part) + " holds an address");
    note(shape_.container, part.declared, subject(part) + " owns memory on the host's heap");
    if (!row.element.isNull()) {
      if (!is_usable(row.element)) {
        note(shape_.hidden_pointer, part.declared, subject(part) + " owns an incomplete type");
        return true;
      }
      Part inside = part;
      inside.is_owned = true;
      row.element_list = list_for(row.element, inside);
    }
    rows.push_back(std::move(row));
    return true;
  }

  void visit_class(const CXXRecordDecl& record, const Part& part, bool is_complete_object,
                   std::vector<Row>& rows) {
    if (record.isInvalidDecl()) return;
    shape_.types.insert(alias_class(ast_.getCanonicalTagType(&record), ast_));
    if (record.isDynamicClass()) {
      note(part.is_owned ? shape_.hidden_pointer : shape_.vtable, record.getLocation(),
           quote(display_name(record)) +
               (record.isPolymorphic() ? " has virtual functions" : " has a virtual base") +
               (part.is_owned ? ", so a container's copy of it would keep the host's vtable" : ""));
    }
    const clang::ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
    const auto visit_base = [&](const clang::CXXBaseSpecifier& specifier) {
      const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
      Part inner = part;
      inner.offset += (specifier.isVirtual() ? layout.getVBaseClassOffset(base)
                                             : layout.getBaseClassOffset(base))
                          .getQuantity();
      if (!visit_container(specifier.getType(), inner, rows))
        visit_class(*base, inner, false, rows);
    };
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      if (!base.isVirtual()) visit_base(base);
    }
    if (is_complete_object) llvm::for_each(record.vbases(), visit_base);

    const size_t first_row = rows.size();
    size_t members = 0;
    for (const clang::FieldDecl* field : record.fields()) {
      const uint64_t bit = layout.getFieldOffset(field->getFieldIndex());
      Part inner = part;
      if (field->getIdentifier() != nullptr) inner.path += "." + field->getNameAsString();
      inner.offset += bit / ast_.getCharWidth();
      if (!unit_.map.in_toolchain(*field)) inner.declared = field->getLocation();
      inner.keeps_host_pointers |= has_mark(*field, "host_pointer");
      if (field->isBitField()) {
        this->record(inner, llvm::formatv("{0} bits from bit {1}", field->getBitWidthValue(), bit));
      } else {
        visit(field->getType(), inner, rows);
      }
      ++members;
    }
    if (record.isUnion()) settle_union(part, members, first_row, rows);
  }

  /// A union's pointers are known to be live only if every member is one.
  void settle_union(const Part& part, size_t members, size_t first_row, std::vector<Row>& rows) {
    const auto added = llvm::ArrayRef(rows).drop_front(first_row);
    if (added.empty()) return;
    const bool only_pointers = added.size() == members && llvm::all_of(added, [&](const Row& row) {
                                 return row.row.offset == part.offset &&
                                        (row.row.kind == "pointer" || row.row.kind == "text");
                               });
    if (!only_pointers) {
      note(shape_.hidden_pointer, part.declared,
           subject(part) + " is a union, so its layout does not say whether it holds a pointer");
    }
    rows.resize(first_row + (only_pointers ? 1 : 0));
  }

  /// Joins the lists into one table, in which an element is known by the index of its first row.
  void write_table() {
    std::vector<size_t> first_rows;
    size_t count = 0;
    for (const std::vector<Row>& list : lists_) {
      first_rows.push_back(count);
      if (!list.empty()) count += list.size() + 1;
    }
    for (const std::vector<Row>& list : lists_) {
      for (const auto& [row, element, element_list] : list) {
        std::string& details = shape_.fields.emplace_back(row).details;
        if (!element_list) continue;
        details += llvm::formatv("{0}{{{1}, {2}, {3}}", details.empty() ? "" : ", ",
                                 size_of(element), ast_.getTypeAlignInChars(element).getQuantity(),
                                 lists_[*element_list].empty()
                                     ? "cuctor::v1::plain"
                                     : std::to_string(first_rows[*element_list]));
      }
      if (!list.empty()) shape_.fields.push_back({"end"});
    }
  }

  const Unit& unit_;
  const clang::ASTContext& ast_;
  Shape shape_;
  std::vector<std::vector<Row>> lists_;
  std::map<std::tuple<const clang::Type*, bool, bool>, size_t> list_indices_;
};

}  // namespace

bool is_usable(QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::TagDecl* tag = element->getAsTagDecl();
  return !type->isDependentType() && !element->isIncompleteType() && !element->containsErrors() &&
         !element->isUndeducedType() && !element->isPlaceholderType() &&
         (tag == nullptr || !tag->isInvalidDecl());
}

std::shared_ptr<const Shape> Shapes::of(QualType type, bool keeps_host_pointers) {
  auto& shape = known_[{type.getCanonicalType().getTypePtr(), keeps_host_pointers}];
  if (!shape) {
    shape = std::make_shared<Shape>(
        is_usable(type) ? ShapeBuilder(unit_).build(type, keeps_host_pointers) : Shape());
  }
  return shape;
}

std::string alias_class(QualType type, const clang::ASTContext& ast) {
  return display_name(ast.getBaseElementType(type).getCanonicalType(), ast);
}

}  // namespace cuctor
