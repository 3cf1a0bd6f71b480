#include "driver/rewrite.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>

#include "analysis/analyze.h"
#include "analysis/frontend/input_limits.h"
#include "bake/bake.h"
#include "driver/dropped_calls.h"

namespace cuctor {
namespace {

/// Applies the compiler's switches for warnings to cuctor's own.
llvm::Error settle_warnings(const Request& request, std::vector<Diagnostic>& warnings) {
  const auto is_warning = [](const Diagnostic& d) {
    return d.severity == Diagnostic::Severity::warning;
  };
  if (request.hides_warnings) llvm::erase_if(warnings, is_warning);
  if (llvm::none_of(warnings, is_warning) || !request.fails_on_warnings)
    return llvm::Error::success();
  for (Diagnostic& warning : llvm::make_filter_range(warnings, is_warning)) {
    warning.severity = Diagnostic::Severity::error;
  }
  return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(warnings));
}

constexpr unsigned oldest_standard = 2014;

/// Fails if the command line rules out what the plan needs.
llvm::Error check_options(const Plan& plan, const Request& request, const Passes& passes) {
  std::vector<Diagnostic> errors;
  for (const Decision& decision : plan.decisions) {
    const Object& object = *decision.object;
    if (decision.strategy != Strategy::device || request.option_against_kernels.empty()) continue;
    errors.push_back(
        {Diagnostic::Severity::error,
         object.place,
         quote(object.name) + " needs a kernel of its own, which cannot run under " +
             quote(request.option_against_kernels),
         {{{}, "make it an object that the host can construct, or leave that option out"}}});
  }
  if (!errors.empty()) return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(errors));
  if (plan.changes_nothing() || passes.standard >= oldest_standard) return llvm::Error::success();
  return input_error("cannot rewrite a source under " +
                         quote("-std=c++" + std::to_string(passes.standard).substr(2)),
                     "compile it with '-std=c++14' or later");
}

class Pipeline {
 public:
  Pipeline(FirstTry& first_try, const std::optional<Placement>& placement,
           const RewriteSetup& setup)
      : first_try_(first_try),
        placement_(placement),
        setup_(setup),
        request_(setup.toolchain.request()) {
    planning_.construct_shared = setup.options.shared;
    planning_.has_host_code =
        request_.product != Product::device_code && !setup.options.device_only;
    planning_.is_device_only = setup.options.device_only;
    planning_.upload_function = setup.options.upload_function;
    planning_.runtime_headers = setup.installation.include_directory();
    planning_.bake = setup.options.bake;
  }

  llvm::Expected<Rewrite> run() && {
    auto resources = find_resource_directory(setup_.installation.private_path("clang"));
    if (auto error = std::move(resources).moveInto(analysis_.resource_directory)) return error;
    if (auto error = check_source(first_try_.source()))
      return unchanged_if_accepted(to_failure(std::move(error)));
    auto passes = setup_.passes ? *setup_.passes : setup_.toolchain.passes();
    if (auto error = std::move(passes).moveInto(analysis_.passes)) {
      // Flags that the compiler rejects are for it to report. Under any others, no file is known
      // to be right.
      if (setup_.is_compiled) llvm::consumeError(first_try_.succeeds().takeError());
      return error;
    }
    if (auto error = find_objects()) return unchanged_if_accepted(to_failure(std::move(error)));
    planning_.is_accepted = first_try_.has_succeeded() && may_be_accepted();
    llvm::Error error = plan_and_generate();
    if (!error && result_.plan.is_unsure() && !planning_.is_accepted && may_be_accepted()) {
      if (auto failed = first_try_.succeeds().moveInto(planning_.is_accepted)) return failed;
      if (planning_.is_accepted) error = plan_and_generate();
    }
    if (!error) return std::move(result_);

    Failure failure = to_failure(std::move(error));
    if (failure.kind == Failure::Kind::input || planning_.is_accepted)
      return fail(std::move(failure));
    auto is_accepted = first_try_.succeeds();
    if (!is_accepted) return is_accepted.takeError();
    if (!*is_accepted || !may_be_accepted()) return fail(std::move(failure));
    planning_.is_accepted = true;
    if (auto refusal = plan_and_generate()) return refusal;
    return std::move(result_);
  }

 private:
  /// Under --shared, the compiler's success does not show that there is nothing to do.
  bool may_be_accepted() const { return !setup_.options.shared; }

  llvm::Error find_objects() {
    analysis_.runtime_include_directory = setup_.installation.include_directory();
    analysis_.refusals = setup_.refusals;
    analysis_.may_bake = planning_.bake || !planning_.has_host_code;
    planning_.is_relocatable = analysis_.passes.is_relocatable;
    planning_.is_for_clang = analysis_.passes.rules == Passes::Rules::clang;
    planning_.can_rewrite = analysis_.passes.standard >= oldest_standard;
    auto findings = analyze(first_try_.source(), analysis_);
    if (findings) result_.findings = std::make_unique<Findings>(std::move(*findings));
    return findings.takeError();
  }

  llvm::Error plan_and_generate() {
    const Placement placement = placement_.value_or(Placement());
    const ProbeSetup probe{setup_.installation.compile_flags(), placement.paths,
                           setup_.options.bake_seconds, placement.root};
    auto plan = plan_and_bake(*result_.findings, planning_, setup_.toolchain, probe);
    if (auto error = std::move(plan).moveInto(result_.plan)) return error;
    if (auto error = check_options(result_.plan, request_, analysis_.passes)) return error;
    if (auto error = settle_warnings(request_, result_.plan.warnings)) return error;
    if (!placement_) return llvm::Error::success();
    if (auto error = check_dropped_calls(result_.findings->sources, result_.plan, analysis_.passes,
                                         setup_.toolchain, setup_.installation))
      return error;
    return generate(result_.findings->sources, result_.plan, *placement_).moveInto(result_.output);
  }

  llvm::Expected<Rewrite> unchanged_if_accepted(Failure failure) {
    // Past cuctor's limits the compiler may take forever, so only one that must run anyway is
    // asked.
    // An upload function must be defined, for which the objects must be known.
    if (!may_be_accepted() || !planning_.upload_function.empty() ||
        (failure.kind == Failure::Kind::input && !setup_.is_compiled)) {
      return fail(std::move(failure));
    }
    auto is_accepted = first_try_.succeeds();
    if (!is_accepted) return is_accepted.takeError();
    if (!*is_accepted) return fail(std::move(failure));

    const std::string& source = first_try_.source();
    auto minimal = std::make_unique<Findings>();
    minimal->sources[minimal->sources.intern(resolve(source), 0)].path = source;
    result_.findings = std::move(minimal);
    auto text = read_file(source);
    if (!text) return text.takeError();
    if (placement_) result_.output.files.push_back({placement_->output, std::move(*text)});
    return std::move(result_);
  }

  /// A refusal must not hide the compiler's other errors, which may even be its cause.
  llvm::Error fail(Failure failure) const {
    if (const std::optional<Outcome>& outcome = first_try_.outcome();
        outcome && failure.kind == Failure::Kind::refusal) {
      const Report report = setup_.toolchain.read_report(outcome->out + outcome->err);
      llvm::append_range(failure.diagnostics, report.other_errors);
    }
    return llvm::make_error<Failure>(std::move(failure));
  }

  FirstTry& first_try_;
  const std::optional<Placement>& placement_;
  const RewriteSetup& setup_;
  const Request& request_;
  AnalysisSetup analysis_;
  PlanOptions planning_;
  Rewrite result_;
};

}  // namespace

std::vector<std::string> Rewrite::inputs() const {
  llvm::SetVector<llvm::StringRef> paths;
  for (const Source& source : findings->sources) {
    if (llvm::sys::fs::exists(source.path)) paths.insert(source.path);
  }
  return {paths.begin(), paths.end()};
}

llvm::Expected<Rewrite> rewrite(FirstTry& first_try, const std::optional<Placement>& placement,
                                const RewriteSetup& setup) {
  return Pipeline(first_try, placement, setup).run();
}

}  // namespace cuctor
