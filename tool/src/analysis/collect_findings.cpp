#include "analysis/collect_findings.h"

#include <llvm/ADT/MapVector.h>

#include "analysis/objects/declarations.h"
#include "analysis/objects/describe_object.h"
#include "analysis/objects/relevant_errors.h"
#include "analysis/objects/uses.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

bool is_written(const VarDecl& variable) {
  if (clang::isTemplateInstantiation(variable.getTemplateSpecializationKind())) return false;
  if (isa<clang::VarTemplateSpecializationDecl>(variable) && !variable.isTemplated()) {
    return variable.getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization;
  }
  return !variable.isLocalExternDecl();
}

/// Reads each declaration, and marks the objects of those that cannot be read.
void read_declarations(const Census& census, const Unit& unit, View& view) {
  // The declarators of one declaration share its first token. A function template is visited
  // before its instances, whose copies of a declarator have that declarator's location.
  llvm::MapVector<clang::SourceLocation, std::vector<const VarDecl*>> groups;
  llvm::DenseSet<clang::SourceLocation> seen;
  for (const Census::Variable& entry : census.variables) {
    const VarDecl& variable = *entry.decl;
    if (unit.map.in_toolchain(variable) || variable.isInvalidDecl()) continue;
    llvm::append_range(view.declarations, read_explicit_instantiations(variable, unit));
    if (is_written(variable) && seen.insert(variable.getLocation()).second) {
      groups[variable.getInnerLocStart()].push_back(&variable);
    }
  }

  std::map<std::string, Place> unreadable;
  for (const auto& [start, variables] : groups) {
    if (auto declaration = read_declaration(variables, unit)) {
      view.declarations.push_back(std::move(*declaration));
      continue;
    }
    for (const VarDecl* variable : variables) {
      unreadable[variable_of(*variable, unit)] = unit.map.place_of(variable->getLocation());
    }
  }
  for (Object& object : view.objects) {
    const auto found = unreadable.find(object.variable);
    if (found == unreadable.end() || !object.obstacles.empty()) continue;
    object.obstacles = {
        {found->second, "this declaration has a form that cuctor cannot take apart"},
        {{}, "declare it once, on its own, with its type and any array bound written out"}};
  }
}

}  // namespace

llvm::Expected<View> take_view(const Census& census, const Unit& unit, bool is_host_pass,
                               bool passes_can_differ) {
  View view;
  Reach reach(unit, census);
  Shapes shapes(unit);
  for (const Census::Variable& variable : census.variables) {
    if (auto object = describe_object(variable, unit, reach, shapes)) {
      view.objects.push_back(std::move(*object));
    }
  }
  const auto reads_host_state = [](const Object& object) {
    return object.construction.reads_host_state;
  };
  if (is_host_pass && llvm::any_of(view.objects, reads_host_state))
    view.host_globals = reach.of_host_globals();
  if (std::vector<Diagnostic> errors = relevant_errors(census, unit, reach); !errors.empty()) {
    return llvm::make_error<Failure>(Failure::Kind::syntax, std::move(errors));
  }
  read_declarations(census, unit, view);
  view.uses = find_uses(view.objects, census, unit, reach, is_host_pass, passes_can_differ);
  return view;
}

}  // namespace cuctor
