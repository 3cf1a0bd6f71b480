#include "analysis/analyze.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/thread.h>

#include "analysis/declarations.h"
#include "analysis/input_limits.h"
#include "analysis/names.h"
#include "analysis/objects.h"
#include "analysis/parse.h"
#include "analysis/relevance.h"
#include "analysis/uses.h"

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

llvm::Expected<View> read_pass(const std::string& path, const Arguments& flags,
                               const AnalysisSetup& setup, const Cache& cache, Sources& sources) {
  View view;
  std::vector<Diagnostic> errors;
  const auto inspect = [&](const Unit& unit, const Census& census) {
    Reach reach(unit, census);
    Shapes shapes(unit);
    for (const Census::Variable& variable : census.variables) {
      if (auto object = describe_object(variable, unit, reach, shapes)) {
        view.objects.push_back(std::move(*object));
      }
    }
    errors = relevant_errors(census, unit, reach);
    if (!errors.empty()) return;
    read_declarations(census, unit, view);
    view.uses = find_uses(view.objects, census, unit, reach, &flags == &setup.passes.host);
  };
  if (auto error = parse(path, flags, setup, cache, sources, inspect)) return error;
  if (!errors.empty()) return llvm::make_error<Failure>(Failure::Kind::syntax, std::move(errors));
  return view;
}

/// Whether the object can be uploaded with no question about what the device could run. The
/// toolkit's headers answer that question only in a device pass.
bool is_plain_upload(const Object& object) {
  const auto stays_on_host = [](const Effects& effects) {
    return !effects.device_only && !effects.prefers_device && !effects.address_as_number;
  };
  const Shape& shape = *object.shape;
  return !object.local && !object.parallel && !shape.vtable && !shape.function_pointer &&
         !shape.hidden_pointer && stays_on_host(object.construction) &&
         (!object.destruction || stays_on_host(*object.destruction));
}

size_t device_passes_needed(const Findings& findings, const Passes& passes) {
  if (llvm::any_of(findings.sources, mentions_architecture)) return passes.devices.size();
  return llvm::any_of(findings.host.objects, [](const Object& object) {
    return object.rejection && object.memory != Memory::shared && !is_plain_upload(object);
  });
}

llvm::Error read_passes(const std::string& path, const AnalysisSetup& setup, Findings& findings) {
  const Passes& passes = setup.passes;
  auto cache = Cache::from_environment();
  if (!cache) return cache.takeError();
  if (auto error =
          read_pass(path, passes.host, setup, *cache, findings.sources).moveInto(findings.host)) {
    return error;
  }
  for (const Arguments& flags :
       llvm::ArrayRef(passes.devices).take_front(device_passes_needed(findings, passes))) {
    auto view = read_pass(path, flags, setup, *cache, findings.sources);
    if (!view) return view.takeError();
    findings.devices.push_back(std::move(*view));
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Findings> analyze(const std::string& path, const AnalysisSetup& setup) {
  Findings findings;
  std::optional<llvm::Error> outcome;
  llvm::thread(std::optional(analysis_stack_size), [&] {
    outcome.emplace(read_passes(path, setup, findings));
  }).join();
  if (llvm::Error& error = outcome.value()) return std::move(error);
  return findings;
}

}  // namespace cuctor
