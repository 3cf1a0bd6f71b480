#include "analysis/flow/pointer_flow.h"

#include "analysis/flow/evaluator.h"

namespace cuctor {
namespace {

/// Beyond this many facts, a function is followed less closely, which bounds the time it takes.
constexpr size_t heaviest_flow = 400;

}  // namespace

const Flow* PointerFlow::of(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* definition = graph_.definition_of(function);
  if (definition == nullptr || definition->hasSkippedBody() || definition->isInvalidDecl())
    return nullptr;
  const auto [entry, is_new] = entries_.try_emplace(definition);
  if (is_new) update(*definition);
  if (in_progress_.empty()) {
    settle();
  } else {
    entry->second.callers.insert(in_progress_.back());
  }
  return &entry->second.flow;
}

void PointerFlow::update(const clang::FunctionDecl& function) {
  Entry& entry = entries_[&function];
  in_progress_.push_back(&function);
  const auto evaluate = [&] {
    return Evaluator(*this, &function, entry.is_coarse).until_stable([&](Evaluator& e) {
      e.run_body();
    });
  };
  Flow flow = evaluate();
  bool has_changed = flow.weight() > entry.flow.weight();
  if (flow.weight() > heaviest_flow && !std::exchange(entry.is_coarse, true)) {
    flow = evaluate();
    has_changed = true;
  }
  in_progress_.pop_back();
  entry.flow = std::move(flow);
  if (has_changed) outdated_.insert_range(entry.callers);
}

void PointerFlow::settle() {
  while (!outdated_.empty()) update(*outdated_.pop_back_val());
}

template <class Body>
Flow PointerFlow::evaluate_root(Body body) {
  return Evaluator(*this, nullptr, /*is_coarse=*/false).until_stable(body);
}

Flow PointerFlow::of_initializing(const clang::VarDecl& variable) {
  return evaluate_root([&](Evaluator& evaluator) {
    evaluator.initialize({{regions_.global(variable)}}, variable.getAnyInitializer());
  });
}

Flow PointerFlow::of_destroying(const clang::VarDecl& variable) {
  return evaluate_root([&](Evaluator& evaluator) {
    evaluator.destroy({{regions_.global(variable)}}, variable.getType(), variable.getLocation());
  });
}

Flow PointerFlow::of(const clang::Expr& expression) {
  return evaluate_root([&](Evaluator& evaluator) { evaluator.copy_out(expression); });
}

}  // namespace cuctor
