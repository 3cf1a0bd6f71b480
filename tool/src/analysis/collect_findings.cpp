#include "analysis/collect_findings.h"

#include <llvm/ADT/MapVector.h>

#include "analysis/objects/allocators.h"
#include "analysis/objects/declarations.h"
#include "analysis/objects/describe_object.h"
#include "analysis/objects/device_access.h"
#include "analysis/objects/host_access.h"
#include "analysis/objects/pointer_targets.h"
#include "analysis/objects/relevant_errors.h"
#include "analysis/objects/unmarked.h"
#include "analysis/objects/uses.h"
#include "analysis/reach/library_marks.h"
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

/// The sources that cuctor has generated, and those that they include.
llvm::DenseSet<SourceId> find_generated(const Sources& sources) {
  llvm::SetVector<SourceId> generated;
  for (const auto& [id, source] : llvm::enumerate(sources)) {
    if (llvm::StringRef(source.text).contains("\n#define CUCTOR_GENERATED ")) generated.insert(id);
  }
  for (size_t i = 0; i < generated.size(); ++i) {  // NOLINT(modernize-loop-convert)
    for (const auto& [offset, include] : sources[generated[i]].includes) {
      if (include.target) generated.insert(*include.target);
    }
  }
  return {llvm::from_range, generated};
}

/// Generated code has no objects left to rewrite, only their storage.
ObjectIndex without_generated_objects(ObjectIndex index, const Unit& unit) {
  const llvm::DenseSet<SourceId> generated = find_generated(unit.map.sources());
  const auto is_generated = [&](const VarDecl& variable) {
    const std::optional<SourceId> source = unit.map.source_of(variable.getLocation());
    return source && generated.contains(*source);
  };
  llvm::erase_if(index.variables, [&](const auto& each) { return is_generated(*each.decl); });
  llvm::erase_if(index.references, [&](const auto& each) { return is_generated(*each.variable); });
  return index;
}

}  // namespace

llvm::Error collect_findings(const ObjectIndex& whole_index, const Unit& unit, bool is_host_pass,
                             View& view) {
  const ObjectIndex index = without_generated_objects(whole_index, unit);
  CallGraph graph(unit, index.code);
  Layouts layouts(unit, view.layouts);
  PointerFlow flows(graph, /*sees_all_code=*/!is_host_pass && !unit.passes.is_relocatable);
  ProgramFlow program(flows);
  for (const auto& [variable, uses] : unit.unmarked)
    describe_unmarked_object(*variable, program, layouts, view);
  space_unmarked(unit, view.uses);
  for (const ObjectIndex::Variable& variable : index.variables)
    describe_object(variable, program, layouts, view);
  if (std::vector<Diagnostic> errors = relevant_errors(index, unit, graph); !errors.empty()) {
    return llvm::make_error<Failure>(Failure::Kind::syntax, std::move(errors));
  }
  view.library = index.library;
  for (const auto& [edge, declarations] : index.early_calls) {
    const auto [token, is_after] = edge;
    if (const auto position = is_after ? unit.tokens.after(token) : unit.tokens.before(token))
      view.library.early[*position].insert(declarations.begin(), declarations.end());
  }
  for (const clang::FunctionDecl* function : index.to_mark)
    add_marks(*function, unit, view.library);
  view.allocators = find_allocators(unit);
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
