#include "analysis/effects/call_graph.h"

#include <clang/Sema/Sema.h>

#include <map>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;
using clang::VarDecl;

/// The declaration that has the body or the initializer, or null.
const clang::Decl* instantiate(const clang::Decl& code, clang::Sema& sema) {
  if (code.isTemplated()) return nullptr;
  // Sema takes no const declarations, though the analysis holds no others.
  auto* decl = const_cast<clang::Decl*>(&code);
  const bool is_used = decl->isUsed(/*CheckUsedAttr=*/false);
  if (auto* function = dyn_cast<FunctionDecl>(decl)) {
    if (is_used && !function->isDefined() && function->isImplicitlyInstantiable()) {
      sema.InstantiateFunctionDefinition(function->getPointOfInstantiation(), function);
    }
    return function->getDefinition();
  }
  auto* variable = cast<VarDecl>(decl);
  if (is_used && variable->getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation) {
    sema.InstantiateVariableDefinition(variable->getPointOfInstantiation(), variable);
  }
  const VarDecl* initialized = nullptr;
  return variable->getAnyInitializer(initialized) != nullptr ? initialized : nullptr;
}

}  // namespace

class CallGraph::Walk {
 public:
  explicit Walk(CallGraph& graph) : graph_(graph), unit_(graph.unit_) {}

  void queue(const clang::Decl& code, Route route, clang::SourceLocation entry = {}) {
    pending_[route].emplace_back(&code, entry);
  }

  void add(const Reached& code) {
    reached_.push_back(code);
    for (const FunctionEffects::Call& call : code.effects->calls) follow(call, code);
    for (const VarDecl* variable : code.effects->host_variables) {
      if (!unit_.map.in_toolchain(*variable)) queue(*variable, Route::possible);
    }
    if (code.function == nullptr || !unit_.map.in_toolchain(*code.function)) {
      for (const clang::Type* type : code.effects->indirect_calls) {
        if (!followed_pointers_.insert(type).second) continue;
        for (const FunctionDecl* target : graph_.targets_of(type)) queue(*target, Route::possible);
      }
    }
  }

  std::vector<Reached> finish() {
    // Each list grows as it is read, and a route adds only to itself and to later ones.
    for (const auto& [route, list] : pending_) {
      for (size_t i = 0; i < list.size(); ++i) {  // NOLINT(modernize-loop-convert)
        const clang::Decl* code = instantiate(*list[i].first, unit_.sema);
        if (code == nullptr || !seen_.insert(code).second) continue;
        add({&effects_in(*code), dyn_cast<FunctionDecl>(code), route, list[i].second});
      }
    }
    return std::move(reached_);
  }

 private:
  const FunctionEffects& effects_in(const clang::Decl& code) {
    std::unique_ptr<FunctionEffects>& effects = graph_.effects_[&code];
    if (!effects) {
      const auto* function = dyn_cast<FunctionDecl>(&code);
      effects = std::make_unique<FunctionEffects>(
          function != nullptr ? effects_of(*function, unit_)
                              : effects_of(*cast<VarDecl>(code).getInit(), unit_));
    }
    return *effects;
  }

  void follow(const FunctionEffects::Call& call, const Reached& caller) {
    const FunctionDecl& callee = *call.callee;
    const Side side = side_of(callee, unit_);
    if (side == Side::kernel) return;
    if (call.is_virtual) {
      const auto& method = cast<clang::CXXMethodDecl>(callee);
      for (const auto* overrider : graph_.overriders_of(method)) queue(*overrider, Route::possible);
      for (const auto* release : graph_.deallocators_of(method)) queue(*release, Route::possible);
    }
    Route route = std::max(caller.route, side == Side::host ? Route::through_host : Route::direct);
    if (side != Side::inferred && unit_.map.in_toolchain(callee) &&
        !callee.isTemplateInstantiation()) {
      if (route == Route::possible) return;
      route = Route::in_toolchain;
    }
    const bool is_users = unit_.map.origin_of(call.location) < Source::Origin::system;
    queue(callee, route, is_users || caller.entry.isInvalid() ? call.location : caller.entry);
  }

  CallGraph& graph_;
  const Unit& unit_;
  std::map<Route, std::vector<std::pair<const clang::Decl*, clang::SourceLocation>>> pending_;
  llvm::DenseSet<const clang::Decl*> seen_;
  llvm::DenseSet<const clang::Type*> followed_pointers_;
  std::vector<Reached> reached_;
};

std::vector<Reached> CallGraph::from(const FunctionEffects& root) {
  Walk walk(*this);
  walk.add({&root, nullptr, Route::direct});
  std::vector<Reached> code = walk.finish();
  for (const Reached& each : code) {
    if (each.function != nullptr) reached_.insert(each.function);
  }
  return code;
}

std::vector<Reached> CallGraph::from(llvm::ArrayRef<const clang::Decl*> roots) {
  Walk walk(*this);
  for (const clang::Decl* root : roots) walk.queue(*root, Route::possible);
  return walk.finish();
}

const FunctionDecl* CallGraph::definition_of(const FunctionDecl& function) {
  return cast_or_null<FunctionDecl>(instantiate(function, unit_.sema));
}

std::vector<const FunctionDecl*> CallGraph::targets_of(const clang::Type* type) const {
  const auto* wanted = type != nullptr ? type->getAs<clang::FunctionProtoType>() : nullptr;
  std::vector<const FunctionDecl*> targets;
  for (const FunctionDecl* target : index_.indirect_targets) {
    const bool fits = wanted == nullptr ||
                      (wanted->getNumParams() == target->getNumParams() &&
                       unit_.ast.hasSameType(wanted->getReturnType(), target->getReturnType()));
    if (!fits || side_of(*target, unit_) == Side::kernel) continue;
    targets.push_back(target);
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(target))
      llvm::append_range(targets, overriders_of(*method));
  }
  return targets;
}

std::vector<const clang::CXXMethodDecl*> CallGraph::overriders_of(
    const clang::CXXMethodDecl& method) const {
  std::vector<const clang::CXXMethodDecl*> all;
  for (const auto* overrider : index_.overriders.lookup(method.getCanonicalDecl())) {
    all.push_back(overrider);
    llvm::append_range(all, overriders_of(*overrider));
  }
  return all;
}

std::vector<const FunctionDecl*> CallGraph::deallocators_of(
    const clang::CXXMethodDecl& method) const {
  std::vector<const FunctionDecl*> all;
  if (!isa<clang::CXXDestructorDecl>(method)) return all;
  for (const auto* overrider : overriders_of(method)) {
    const FunctionDecl* release = cast<clang::CXXDestructorDecl>(overrider)->getOperatorDelete();
    if (isa_and_nonnull<clang::CXXMethodDecl>(release)) all.push_back(release);
  }
  return all;
}

}  // namespace cuctor
