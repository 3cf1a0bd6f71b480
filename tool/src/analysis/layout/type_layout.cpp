#include "analysis/layout/type_layout.h"

#include <numeric>

#include "analysis/layout/containers.h"
#include "analysis/layout/nodes.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {

using clang::CXXRecordDecl;
using clang::QualType;
using Kind = Layout::Kind;

namespace {

/// Whether a compiler might put something in the padding of a base or of a member.
bool may_reuse_padding(const CXXRecordDecl& record, const clang::ASTContext& ast) {
  const auto ends_in_padding = [&](const clang::CXXBaseSpecifier& specifier) {
    const CXXRecordDecl& base = *specifier.getType()->getAsCXXRecordDecl();
    if (base.field_empty()) return base.getNumBases() != 0 && may_reuse_padding(base, ast);
    const clang::FieldDecl& last = **std::next(base.field_begin(), base.getNumFields() - 1);
    return last.isBitField() || ast.getFieldOffset(&last) + ast.getTypeSize(last.getType()) !=
                                    ast.getTypeSize(specifier.getType());
  };
  return llvm::any_of(record.bases(), ends_in_padding) ||
         llvm::any_of(record.fields(),
                      std::mem_fn(&clang::FieldDecl::hasAttr<clang::NoUniqueAddressAttr>));
}

Number number_of(QualType type, const clang::ASTContext& ast) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (const clang::EnumDecl* enumeration = type->getAsEnumDecl())
    type = enumeration->getIntegerType().getCanonicalType();
  bool is_exact = true;
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    type = complex->getElementType();
    is_exact = false;
  }
  const bool is_real = type == ast.FloatTy || type == ast.DoubleTy;
  const uint64_t bits = ast.getTypeSize(type);
  if (!is_real && (!type->isBuiltinType() || !type->isIntegerType() || bits > 64)) {
    type = ast.getIntTypeForBitwidth(std::gcd(bits, uint64_t{64}), /*Signed=*/false);
    is_exact = false;
  }
  using Sort = Number::Kind;
  return {is_real                       ? Sort::real
          : type->isBooleanType()       ? Sort::boolean
          : type->isSignedIntegerType() ? Sort::signed_integer
                                        : Sort::unsigned_integer,
          display_name(type, ast), ast.getTypeSize(type) / 8, is_exact};
}

}  // namespace

bool is_usable(QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::TagDecl* tag = element->getAsTagDecl();
  return !type->isDependentType() && !element->isIncompleteType() && !element->containsErrors() &&
         !element->isUndeducedType() && !element->isPlaceholderType() &&
         (tag == nullptr || !tag->isInvalidDecl());
}

const Layout* Layouts::of(QualType type, bool is_base) {
  const clang::ASTContext& ast = unit_.ast;
  const bool has_layout =
      is_usable(type) && !type->isFunctionType() && !type->isVariableArrayType();
  const QualType stored = type->isReferenceType() ? ast.VoidPtrTy : type;
  // A typedef may change it.
  const uint64_t alignment = has_layout ? ast.getTypeAlignInChars(stored).getQuantity() : 1;
  const auto [known, is_new] =
      known_.try_emplace({type.getCanonicalType().getTypePtr(), is_base, alignment});
  if (!is_new) return known->second;
  Layout& layout = all_.emplace_back();
  known->second = &layout;
  layout.name = layout_name(type, ast);
  if (!has_layout) return &layout;
  layout.size = ast.getTypeSizeInChars(stored).getQuantity();
  layout.alignment = alignment;

  if (const clang::ArrayType* array = ast.getAsArrayType(type)) {
    const auto* bounded = dyn_cast<clang::ConstantArrayType>(array);
    layout.kind = Kind::array;
    layout.count = bounded != nullptr ? bounded->getZExtSize() : 0;
    layout.element = of(array->getElementType());
  } else if (const std::optional<Container> container = as_container(type, ast)) {
    layout.kind = container->kind;
    layout.element = of(container->element);
  } else if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    read_class(*record, is_base, layout);
    reveal_elements(*record, layout, *this, all_, unit_);
  } else {
    read_scalar(type, layout);
  }
  return &layout;
}

void Layouts::read_scalar(QualType type, Layout& layout) {
  const QualType pointee = type->getPointeeType();
  if (pointee.isNull() || type->isMemberDataPointerType()) {
    layout.number = number_of(type, unit_.ast);
    if (const auto* complex = type->getAs<clang::ComplexType>()) type = complex->getElementType();
    layout.kind = type->isSpecificBuiltinType(clang::BuiltinType::LongDouble) ? Kind::long_double
                  : type->isMemberDataPointerType()                           ? Kind::member_offset
                  : type->isFloatingType()                                    ? Kind::floating
                                                                              : Kind::integer;
    return;
  }
  layout.kind = pointee->isFunctionType()       ? Kind::function
                : pointee->isAnyCharacterType() ? Kind::text
                                                : Kind::pointer;
  layout.element = of(pointee);
}

void Layouts::read_class(const CXXRecordDecl& record, bool is_base, Layout& layout) {
  layout.kind = record.isUnion() ? Kind::union_of : Kind::record;
  layout.place = unit_.map.place_of(record.getLocation());
  layout.is_dynamic = record.isDynamicClass();
  if (!is_base && unit_.map.origin_of(record.getLocation()) < Source::Origin::system) {
    layout.spelling = spell_class(record).value_or("");
    const auto is_hidden = [](const clang::FieldDecl* field) {
      return field->getAccess() != clang::AS_public;
    };
    if (llvm::any_of(record.fields(), is_hidden) && may_reuse_padding(record, unit_.ast))
      layout.friend_at = place_for_friend(record, unit_);
  }
  const clang::ASTRecordLayout& offsets = unit_.ast.getASTRecordLayout(&record);
  if (record.isDynamicClass() &&
      (offsets.getPrimaryBase() == nullptr || offsets.isPrimaryBaseVirtual())) {
    const Layout vtable{Kind::vtable, layout.name, layout.place, sizeof(void*), alignof(void*)};
    layout.members.push_back({&all_.emplace_back(vtable)});
    layout.members.back().id = vtable_member_id;
  }
  const auto add_base = [&](const clang::CXXBaseSpecifier& specifier) {
    const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    const clang::CharUnits offset = specifier.isVirtual() ? offsets.getVBaseClassOffset(base)
                                                          : offsets.getBaseClassOffset(base);
    layout.members.push_back({of(specifier.getType(), base->getNumVBases() != 0), "",
                              static_cast<uint64_t>(offset.getQuantity())});
  };
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    if (!base.isVirtual()) add_base(base);
  }
  if (!is_base) llvm::for_each(record.vbases(), add_base);

  for (const clang::FieldDecl* field : record.fields()) {
    if (field->isUnnamedBitField()) continue;
    const uint64_t bit = offsets.getFieldOffset(field->getFieldIndex());
    Layout::Member member{of(field->getType()), field->getNameAsString(), bit / 8};
    if (field->isBitField()) {
      member.first_bit = bit % 8;
      member.bits = field->getBitWidthValue();
    }
    if (!unit_.map.in_toolchain(*field)) member.place = unit_.map.place_of(field->getLocation());
    member.is_left_to_host = has_mark(*field, "host_pointer");
    member.id = member_id(*field, unit_);
    member.is_public = field->getAccess() == clang::AS_public;
    member.is_reference = field->getType()->isReferenceType();
    layout.members.push_back(std::move(member));
  }
}

std::string layout_name(QualType type, const clang::ASTContext& ast) {
  return display_name(type.getCanonicalType(), ast);
}

std::string member_id(const clang::FieldDecl& field, const Unit& unit) {
  return layout_name(unit.ast.getCanonicalTagType(field.getParent()), unit.ast) +
         "::" + field.getNameAsString();
}

std::optional<Position> place_for_friend(const CXXRecordDecl& record, const Unit& unit) {
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  const clang::SourceLocation end =
      (pattern != nullptr ? *pattern : record).getBraceRange().getEnd();
  const std::optional<Tokens::Index> brace =
      unit.map.is_editable(end) ? unit.tokens.find(end) : std::nullopt;
  return brace ? unit.tokens.before(*brace) : std::nullopt;
}

}  // namespace cuctor
