#include "analysis/objects/relevant_errors.h"

#include "analysis/objects/declarations.h"

namespace cuctor {
namespace {

using clang::CXXRecordDecl;
using clang::SourceRange;

constexpr size_t most_errors = 10;

/// Adds the classes that make up `type`, as far as an error in them can be put down to this type.
void add_classes(clang::QualType type, llvm::DenseSet<const CXXRecordDecl*>& seen,
                 std::vector<SourceRange>& ranges) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  record = record != nullptr ? record->getDefinition() : nullptr;
  if (record == nullptr || !seen.insert(record).second) return;
  const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
  if (pattern == nullptr || record->isInvalidDecl()) {
    ranges.push_back((pattern != nullptr ? pattern : record)->getSourceRange());
  }
  for (const clang::CXXBaseSpecifier& base : record->bases())
    add_classes(base.getType(), seen, ranges);
  for (const clang::FieldDecl* field : record->fields())
    add_classes(field->getType(), seen, ranges);
}

/// Whether a `__constant__` or `__managed__` belongs to no declaration that Clang made.
bool has_stray_mark(const ObjectIndex& index, const Tokens& tokens) {
  for (Tokens::Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i].isNot(clang::tok::identifier) ||
        !tokens[i].getIdentifierInfo()->isStr("annotate") ||
        index.marks.contains(tokens[i].getLocation())) {
      continue;
    }
    const std::string space = tokens.spelling(i + 3);
    if (space == "\"constant\"" || space == "\"managed\"") return true;
  }
  return false;
}

}  // namespace

std::vector<Diagnostic> relevant_errors(const ObjectIndex& index, const Unit& unit,
                                        const CallGraph& graph) {
  const ClangErrors& errors = unit.errors;
  if (errors.all().empty()) return {};

  std::vector<SourceRange> code;
  std::vector<SourceRange> classes;
  llvm::DenseSet<const CXXRecordDecl*> seen;
  bool is_object_lost = has_stray_mark(index, unit.tokens);
  bool has_objects = false;
  for (const ObjectIndex::Variable& entry : index.variables) {
    const clang::VarDecl& variable = *entry.decl;
    if (unit.map.in_toolchain(variable) || !variable.hasGlobalStorage()) continue;
    has_objects = true;
    is_object_lost |= variable.isInvalidDecl();
    code.push_back(declaration_range(variable, unit));
    add_classes(variable.getType(), seen, classes);
  }
  for (const clang::FunctionDecl* function : graph.reached()) {
    if (unit.map.origin_of(function->getLocation()) < Source::Origin::system) {
      code.push_back(function->getSourceRange());
    }
  }

  std::vector<Diagnostic> relevant;
  for (const ClangErrors::Error& error : errors.all()) {
    const auto is_in = [&](llvm::ArrayRef<SourceRange> ranges) {
      return llvm::any_of(ranges,
                          [&](SourceRange range) { return errors.is_within(error, range); });
    };
    // Outside any function, the parser's recovery may skip or misplace whole declarations.
    const bool derails = has_objects && error.kind == ClangErrors::Error::Kind::syntax &&
                         unit.map.origin_of(error.location) < Source::Origin::system;
    if (is_object_lost || is_in(code) || ((derails || is_in(classes)) && !is_in(index.bodies))) {
      relevant.push_back(error.diagnostic);
    }
    if (relevant.size() == most_errors) break;
  }
  return relevant;
}

}  // namespace cuctor
