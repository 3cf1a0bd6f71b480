#include "analysis/objects/declarations.h"

#include "analysis/objects/function_scope.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

namespace tok = clang::tok;
using clang::VarDecl;
using clang::VarTemplateSpecializationDecl;
using Index = Tokens::Index;

const clang::TemplateParameterList* parameters_of(const VarDecl& variable) {
  if (const auto* described = variable.getDescribedTemplateParams()) return described;
  return variable.getNumTemplateParameterLists() != 0 ? variable.getTemplateParameterList(0)
                                                      : nullptr;
}

clang::SourceLocation begin_of(const VarDecl& variable) {
  const clang::TemplateParameterList* parameters = parameters_of(variable);
  return parameters != nullptr ? parameters->getTemplateLoc() : variable.getBeginLoc();
}

/// In a template: the length of a list in which each entry is sure to be one whole element.
std::optional<uint64_t> count_elements(const VarDecl& variable, const clang::ASTContext& ast) {
  const auto* list = dyn_cast_or_null<clang::InitListExpr>(variable.getInit());
  const clang::ArrayType* array = ast.getAsArrayType(variable.getType());
  if (list == nullptr || array == nullptr) return std::nullopt;
  const clang::QualType element = array->getElementType();
  const auto is_element = [&](const clang::Expr* entry) {
    return !isa<clang::PackExpansionExpr, clang::DesignatedInitExpr>(entry) &&
           (isa<clang::InitListExpr>(entry) || element->isPointerType() ||
            ast.hasSameUnqualifiedType(entry->getType(), element));
  };
  return llvm::all_of(list->inits(), is_element) ? std::optional(list->getNumInits())
                                                 : std::nullopt;
}

/// The bound that an initializer gives an array; for a template, that all its instances agree on.
std::optional<uint64_t> bound_of(const VarDecl& variable, const clang::ASTContext& ast) {
  const auto own_bound = [&](const VarDecl* decl) -> std::optional<uint64_t> {
    const auto* array = ast.getAsConstantArrayType(decl->getMostRecentDecl()->getType());
    return array != nullptr ? std::optional(array->getZExtSize()) : std::nullopt;
  };
  const clang::VarTemplateDecl* primary = variable.getDescribedVarTemplate();
  if (primary == nullptr)
    return own_bound(&variable) ? own_bound(&variable) : count_elements(variable, ast);
  std::optional<uint64_t> bound;
  for (const VarDecl* instance : primary->specializations()) {
    if (instance->getTemplateInstantiationPattern() != &variable) continue;
    if (bound && bound != own_bound(instance)) return std::nullopt;
    bound = own_bound(instance);
  }
  return bound;
}

bool defines_unnamed_type(const VarDecl& variable) {
  clang::TypeLoc type = variable.getTypeSourceInfo()->getTypeLoc();
  while (const clang::TypeLoc inner = type.getNextTypeLoc()) type = inner;
  const auto tag = type.getAs<clang::TagTypeLoc>();
  return tag && tag.isDefinition() && !tag.getDecl()->hasNameForLinkage();
}

bool has_lambda(const clang::Stmt* statement) {
  return statement != nullptr &&
         (isa<clang::LambdaExpr>(statement) || llvm::any_of(statement->children(), has_lambda));
}

/// For these, g++ wants a default constructor in a new-expression, although none is called.
bool lists_every_row(const VarDecl& variable) {
  const clang::ArrayType* rows = variable.getType()->getAsArrayTypeUnsafe();
  if (rows == nullptr || !rows->getElementType()->isArrayType() ||
      rows->getBaseElementTypeUnsafe()->isScalarType()) {
    return false;
  }
  const auto* list = dyn_cast<clang::InitListExpr>(variable.getInit()->IgnoreImplicit());
  return list != nullptr && list->getNumInits() != 0 && !list->hasArrayFiller();
}

/// Where an initializer-list constructor is called, nvcc hands `new T{a, b}` and `new T{T{a, b}}`
/// to the host compiler as `new T{{a, b}}`. The forms chosen here reach it unharmed.
Declarator::Form form_of_braces(const VarDecl& variable) {
  using Form = Declarator::Form;
  if (!variable.hasInit()) return Form::direct;
  if (lists_every_row(variable)) return Form::convert;
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isAggregate()) return Form::direct;
  const clang::Expr* braces = variable.getInit()->IgnoreImplicit();
  if (const auto* call = dyn_cast<clang::CXXConstructExpr>(braces)) {
    if (call->isStdInitListInitialization()) return Form::value;
    return call->isElidable() ? Form::convert : Form::direct;
  }
  // Braces that call no constructor hold a value of the class itself.
  return braces->getType()->isRecordType() && !braces->isTypeDependent() ? Form::convert
                                                                         : Form::direct;
}

/// Whether `T x(e)` is sure to mean what `T x = e` does.
bool is_same_as_direct(const VarDecl& variable, const clang::ASTContext& ast) {
  const clang::Expr* written = variable.getInit()->IgnoreImplicit();
  if (const auto* copy = dyn_cast<clang::CXXConstructExpr>(written); copy && copy->isElidable()) {
    written = copy->getArg(0)->IgnoreImplicit();
  }
  // The call of a conversion function has the right type, but its text is only its operand.
  const auto* call = dyn_cast<clang::CXXMemberCallExpr>(written);
  if (call != nullptr && isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl()))
    return false;
  if (variable.getType()->isDependentType() || written->isTypeDependent()) return false;
  // nvcc's front end can abort on `new T(T{...})` for an aggregate with a destructor.
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (record != nullptr && record->isAggregate() && !record->hasTrivialDestructor()) return false;
  if (!variable.getType()->isRecordType() && !written->getType()->isRecordType()) return true;
  return written->isPRValue() &&
         ast.hasSameUnqualifiedType(written->getType(), variable.getType()) &&
         (!isa<clang::CXXConstructExpr>(written) || isa<clang::CXXTemporaryObjectExpr>(written));
}

class DeclarationReader {
 public:
  explicit DeclarationReader(const Unit& unit) : unit_(unit), tokens_(unit.tokens) {}

  std::optional<Declaration> read(llvm::ArrayRef<const VarDecl*> variables) {
    const Index first = tokens_.start_of_declaration(index_of(begin_of(*variables.front())));
    Index next = read_template_header(*variables.front(), first);
    for (const VarDecl* variable : variables) {
      const Index terminator = read_declarator(*variable, next);
      check(tokens_[terminator].is(variable == variables.back() ? tok::semi : tok::comma));
      next = terminator + 1;
    }
    declaration_.whole = span(first, next - 1);
    if (variables.front()->isLocalVarDecl()) {
      read_outside(variables);
    } else {
      declaration_.defines_unnamed_type = defines_unnamed_type(*variables.front());
    }
    if (!is_readable_) return std::nullopt;
    return std::move(declaration_);
  }

 private:
  /// After a failed check, reading goes on with harmless values, and its result is dropped.
  void check(bool condition) { is_readable_ &= condition; }

  template <class Value>
  Value checked(std::optional<Value> value) {
    check(value.has_value());
    return value.value_or(Value());
  }
  Index index_of(clang::SourceLocation location) { return checked(tokens_.find(location)); }
  Span span(Index first, Index last) { return checked(tokens_.span(first, last)); }

  Index read_template_header(const VarDecl& variable, Index first) {
    const clang::TemplateParameterList* parameters = parameters_of(variable);
    if (parameters == nullptr) return first;
    const clang::Expr* constraint = parameters->getRequiresClause();
    const Index last =
        index_of(constraint != nullptr ? constraint->getEndLoc() : parameters->getRAngleLoc());
    declaration_.template_header = span(first, last);
    if (variable.getDescribedVarTemplate() == nullptr) {
      declaration_.kind = Declaration::Kind::specialization;
      return last + 1;
    }
    declaration_.kind = Declaration::Kind::primary_template;
    check(variable.isFirstDecl() && variable.getMostRecentDecl() == &variable);
    std::vector<std::string> arguments;
    for (const clang::NamedDecl* parameter : *parameters) {
      std::string name = parameter->getNameAsString();
      if (name.empty()) {
        name = "cuctor_parameter_" + std::to_string(arguments.size() + 1);
        // Its location is that of the token which would follow the name.
        const Index next = index_of(parameter->getLocation());
        check(tokens_[next].isNot(tok::greatergreater));
        declaration_.added_names.emplace_back(span(next, next).begin, name);
      }
      arguments.push_back(name + (parameter->isParameterPack() ? "..." : ""));
    }
    declaration_.own_arguments = "<" + llvm::join(arguments, ", ") + ">";
    return last + 1;
  }

  /// Reads from `first` to the comma or semicolon, and returns where that is.
  Index read_declarator(const VarDecl& variable, Index first) {
    Declarator declarator;
    declarator.variable = variable_of(variable, unit_);
    declarator.is_definition = variable.isThisDeclarationADefinition() == VarDecl::Definition;

    const Index identifier = index_of(variable.getLocation());
    const Index name_begin =
        variable.getQualifier() ? index_of(variable.getQualifierLoc().getBeginLoc()) : identifier;
    Index name_end = identifier;
    if (const auto* specialization = dyn_cast<VarTemplateSpecializationDecl>(&variable)) {
      name_end = index_of(specialization->getTemplateArgsAsWritten()->getRAngleLoc());
      declarator.template_arguments = span(identifier + 1, name_end);
      if (!variable.isTemplated()) {
        declarator.specialization = key_of(variable, unit_);
        check(declarator.is_definition);
      }
    }
    declarator.name = span(name_begin, name_end);

    const clang::TypeLoc type = variable.getTypeSourceInfo()->getTypeLoc();
    Index end = std::max(name_end, tokens_.find(type.getEndLoc()).value_or(0)) + 1;
    while (tokens_[end].is(tok::r_paren) || attribute_end(end)) {
      end = attribute_end(end).value_or(end) + 1;
    }
    read_specifiers(variable, first, name_begin, end, declarator);
    read_type(variable, type, declarator);
    read_namespaces(variable, declarator);

    const Index terminator = read_initializer(variable, end, declarator);
    declarator.tail = {checked(tokens_.after(end - 1)), checked(tokens_.before(terminator))};
    check(declarator.tail.begin.source == declarator.tail.end.source);
    declaration_.declarators.push_back(std::move(declarator));
    return terminator;
  }

  /// The last token of the attribute that starts at `index`, if one does.
  std::optional<Index> attribute_end(Index index) const {
    if (tokens_[index].isOneOf(tok::kw___attribute, tok::kw_alignas)) {
      return tokens_.closer_of(index + 1);
    }
    if (tokens_[index].is(tok::l_square) && tokens_[index + 1].is(tok::l_square)) {
      return tokens_.closer_of(index);
    }
    return std::nullopt;
  }

  const clang::Attr* attribute_within(const VarDecl& variable, Index first, Index last) {
    llvm::SmallVector<const clang::Attr*> attributes = marks_in(variable);
    llvm::append_range(attributes, variable.attrs());
    for (const clang::Attr* attribute : attributes) {
      const std::optional<Index> index = tokens_.find(attribute->getLocation());
      if (index && first <= *index && *index <= last) return attribute;
    }
    return nullptr;
  }

  void read_specifiers(const VarDecl& variable, Index first, Index name, Index end,
                       Declarator& declarator) {
    bool is_leading = declaration_.declarators.empty();
    for (Index i = first; i < end; ++i) {
      const bool is_shared = declaration_.declarators.empty() && i < name;
      std::vector<Span>& specifiers = is_shared ? declaration_.specifiers : declarator.specifiers;
      const Index begin = i;
      if (const std::optional<Index> last = attribute_end(i)) {
        i = *last;
        const clang::Attr* attribute = attribute_within(variable, begin, i);
        if (attribute != nullptr && !mark_of(*attribute).empty()) {
          specifiers.push_back(span(begin, i));
        } else if (attribute != nullptr || is_leading) {
          (is_shared ? declaration_.attributes : declarator.attributes).push_back(span(begin, i));
        }
      } else if (tokens_[i].isOneOf(tok::kw_static, tok::kw_extern, tok::kw_inline,
                                    tok::kw_constexpr, tok::kw_constinit)) {
        if (tokens_[i + 1].is(tok::string_literal)) ++i;
        specifiers.push_back(span(begin, i));
      } else {
        is_leading = false;
        if (tokens_[i].isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) i = tokens_.closer_of(i);
      }
    }
  }

  void read_type(const VarDecl& variable, clang::TypeLoc type, Declarator& declarator) {
    if (const auto array = type.getAsAdjusted<clang::IncompleteArrayTypeLoc>()) {
      declarator.missing_bound = checked(tokens_.before(index_of(array.getRBracketLoc())));
      const std::optional<uint64_t> bound = bound_of(variable, unit_.ast);
      check(bound || !declarator.is_definition);
      if (bound) declarator.bound = std::to_string(*bound);
    } else if (type.getType()->getContainedDeducedType() != nullptr ||
               (type.getType()->isIncompleteArrayType() && declarator.is_definition)) {
      declarator.deduced_type = spell(variable.getType(), "@", unit_.ast).value_or("");
      const auto* placeholder = dyn_cast<clang::AutoType>(type.getTypePtr());
      check(!declarator.deduced_type->empty() ||
            (placeholder != nullptr && !placeholder->isDecltypeAuto() &&
             variable.getInitStyle() != VarDecl::ListInit && !has_lambda(variable.getInit())));
    }
  }

  static void read_namespaces(const VarDecl& variable, Declarator& declarator) {
    if (variable.isLocalVarDecl()) return;
    const clang::DeclContext* written_in = variable.getLexicalDeclContext()->getRedeclContext();
    for (const clang::DeclContext* scope = variable.getDeclContext();
         scope != nullptr && !scope->Equals(written_in); scope = scope->getParent()) {
      if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) {
        declarator.namespaces.insert(
            declarator.namespaces.begin(),
            (space->isInline() ? "inline namespace " : "namespace ") + space->getNameAsString());
      }
    }
  }

  Index read_initializer(const VarDecl& variable, Index first, Declarator& declarator) {
    using Form = Declarator::Form;
    if (tokens_[first].isOneOf(tok::comma, tok::semi)) return first;
    declarator.form = Form::direct;
    if (tokens_[first].is(tok::equal)) {
      declarator.equals = span(first, first);
      ++first;
      if (tokens_[first].isNot(tok::l_brace) && variable.hasInit()) {
        declarator.form = variable.getType()->isArrayType()        ? Form::text
                          : is_same_as_direct(variable, unit_.ast) ? Form::value
                                                                   : Form::convert;
        // Only the AST can tell a template argument's comma from the declaration's.
        const Index last = index_of(variable.getInit()->getEndLoc());
        while (first < tokens_.size() &&
               (first <= last || !tokens_[first].isOneOf(tok::comma, tok::semi))) {
          const bool opens = tokens_[first].isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
          first = (opens ? tokens_.closer_of(first) : first) + 1;
        }
        return first;
      }
    }
    check(tokens_[first].isOneOf(tok::l_paren, tok::l_brace));
    if (tokens_[first].is(tok::l_brace)) declarator.form = form_of_braces(variable);
    return tokens_.closer_of(first) + 1;
  }

  void read_outside(llvm::ArrayRef<const VarDecl*> variables) {
    const clang::Decl* outermost =
        variables.size() == 1 ? independent_of(*variables[0], unit_) : nullptr;
    if (outermost == nullptr) return;
    if (const std::optional<Index> inside = tokens_.find(outermost->getBeginLoc())) {
      declaration_.outside = tokens_.before(tokens_.start_of_declaration(*inside));
    }
  }

  const Unit& unit_;
  Tokens& tokens_;
  Declaration declaration_;
  bool is_readable_ = true;
};

Index semicolon_from(const Tokens& tokens, Index index) {
  while (index < tokens.size() && tokens[index].isNot(tok::semi)) {
    index = (tokens[index].is(tok::l_brace) ? tokens.closer_of(index) : index) + 1;
  }
  return index;
}

}  // namespace

std::optional<Declaration> read_declaration(llvm::ArrayRef<const VarDecl*> variables,
                                            const Unit& unit) {
  return DeclarationReader(unit).read(variables);
}

std::vector<Declaration> read_explicit_instantiations(const VarDecl& pattern, const Unit& unit) {
  const clang::VarTemplateDecl* primary = pattern.getDescribedVarTemplate();
  const auto is_explicit = [](const VarTemplateSpecializationDecl* instance) {
    return instance->isExplicitInstantiationOrSpecialization() &&
           !instance->isExplicitSpecialization();
  };
  if (primary == nullptr || llvm::none_of(primary->specializations(), is_explicit)) return {};

  // The AST records that an instance was instantiated explicitly, but not where.
  Tokens& tokens = unit.tokens;
  std::vector<Declaration> declarations;
  for (Index keyword = 0; keyword < tokens.size(); ++keyword) {
    if (tokens[keyword].isNot(tok::kw_template) || tokens[keyword + 1].is(tok::less)) continue;
    const Index first = tokens.start_of_declaration(keyword);
    if (first != keyword && (first + 1 != keyword || tokens[first].isNot(tok::kw_extern))) continue;
    const Index last = semicolon_from(tokens, keyword);
    const bool names_it = llvm::any_of(llvm::seq(keyword, last), [&](Index i) {
      return tokens[i].is(tok::identifier) &&
             tokens[i].getIdentifierInfo() == pattern.getIdentifier() &&
             tokens[i + 1].is(tok::less);
    });
    const std::optional<Span> whole = tokens.span(first, last);
    if (!names_it || tokens[last - 1].is(tok::r_paren) || !whole) continue;
    declarations.push_back({Declaration::Kind::explicit_instantiation, *whole});
    declarations.back().declarators.push_back({variable_of(pattern, unit)});
  }
  return declarations;
}

clang::SourceRange declaration_range(const VarDecl& variable, const Unit& unit) {
  const std::optional<Index> name = unit.tokens.find(variable.getLocation());
  if (!name) return variable.getSourceRange();
  const Index last = std::min(semicolon_from(unit.tokens, *name), unit.tokens.size() - 1);
  return {variable.getBeginLoc(), unit.tokens[last].getLocation()};
}

}  // namespace cuctor
