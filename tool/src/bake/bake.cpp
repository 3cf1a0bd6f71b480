#include "bake/bake.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {
namespace {

constexpr size_t longest_details = 2000;

bool is_baked(const Decision& decision) { return decision.is_evaluated(); }

Diagnostic describe(const BakeFault& fault, const Object& object, bool can_upload) {
  Reason headline = fault.cause.leads_to(Reason::cannot_bake);
  headline.place = object.place;
  headline.subject = object.name;
  Diagnostic diagnostic =
      explain(can_upload ? Diagnostic::Severity::warning : Diagnostic::Severity::error, headline);
  const llvm::StringRef details = llvm::StringRef(fault.details).take_front(longest_details).trim();
  if (!details.empty()) diagnostic.notes.push_back({{}, details.str()});
  if (can_upload)
    diagnostic.notes.push_back({{}, "it will be constructed at run time, and uploaded"});
  return diagnostic;
}

}  // namespace

llvm::Expected<Plan> plan_and_bake(const Findings& findings, PlanOptions options,
                                   const Toolchain& toolchain, const ProbeSetup& setup) {
  llvm::Expected<Plan> plan = make_plan(findings, options);
  if (!plan || llvm::none_of(plan->decisions, is_baked)) return plan;
  auto probe = Probe::build(findings.sources, *plan, toolchain, setup);
  if (!probe) return probe.takeError();

  std::vector<Diagnostic> faults;
  while (plan) {
    auto outcome = probe->evaluate(*plan);
    if (!outcome) return outcome.takeError();
    if (!outcome->has_value()) {
      llvm::append_range(plan->warnings, faults);
      break;
    }
    const BakeFault& fault = **outcome;
    const Object& first = *llvm::find_if(plan->decisions, is_baked)->object;
    faults.push_back(
        describe(fault, fault.object != nullptr ? *fault.object : first, options.has_host_code));
    if (!options.has_host_code) return llvm::make_error<Failure>(Failure::Kind::refusal, faults);
    for (const Decision& decision : llvm::make_filter_range(plan->decisions, is_baked)) {
      if (fault.object == nullptr || fault.object == decision.object) {
        options.failed_bakes[decision.object->key] = fault.cause;
      }
    }
    plan = make_plan(findings, options);
  }
  return plan;
}

}  // namespace cuctor
