#include "analysis/collect_findings.h"

#include <llvm/ADT/MapVector.h>

#include "analysis/objects/declarations.h"
#include "analysis/objects/describe_object.h"
#include "analysis/objects/device_access.h"
#include "analysis/objects/host_access.h"
#include "analysis/objects/pointer_targets.h"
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
void read_declarations(const ObjectIndex& index, const Unit& unit, View& view) {
  // The declarators of one declaration share its first token. A function template is visited
  // before its instances, whose copies of a declarator have that declarator's location.
  llvm::MapVector<clang::SourceLocation, std::vector<const VarDecl*>> groups;
  llvm::DenseSet<clang::SourceLocation> seen;
  for (const ObjectIndex::Variable& entry : index.variables) {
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
    if (found == unreadable.end() || object.obstacle) continue;
    object.obstacle = {Reason::unreadable_declaration, found->second};
  }
}

/// Such a file has no objects left to rewrite, only their storage.
bool is_generated(const Unit& unit) {
  const clang::SourceManager& manager = unit.map.manager();
  return manager.getBufferData(manager.getMainFileID()).contains("\n#define CUCTOR_GENERATED ");
}

}  // namespace

llvm::Error collect_findings(const ObjectIndex& index, const Unit& unit, bool is_host_pass,
                             View& view) {
  if (is_generated(unit)) return llvm::Error::success();
  CallGraph graph(unit, index.code);
  Layouts layouts(unit, view.layouts);
  PointerFlow flows(graph, /*sees_all_code=*/!is_host_pass && !unit.passes.is_relocatable);
  ProgramFlow program(flows);
  for (const ObjectIndex::Variable& variable : index.variables)
    describe_object(variable, program, layouts, view);
  if (std::vector<Diagnostic> errors = relevant_errors(index, unit, graph); !errors.empty()) {
    return llvm::make_error<Failure>(Failure::Kind::syntax, std::move(errors));
  }
  read_declarations(index, unit, view);
  llvm::append_range(view.uses, find_uses(view.objects, index, unit));
  if (!index.covers_all_code) {
    find_host_access(index, nullptr, unit, view);
    return llvm::Error::success();
  }
  const ProgramFlow::Rest rest = program.run_rest();
  find_host_access(index, &rest, unit, view);
  // Code for both sides is announced to the runtime by what it does on the host.
  if (!is_host_pass) llvm::erase_if(view.uses, std::mem_fn(&Use::is_host_access));
  find_device_access(index, rest, program.flows(), view);
  find_pointer_targets(index, unit, layouts, view);
  return llvm::Error::success();
}

}  // namespace cuctor
