#include "driver/rewrite.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "analysis/analyze.h"
#include "analysis/frontend/input_limits.h"
#include "bake/bake.h"

namespace cuctor {
namespace {

/// Applies nvcc's switches for warnings to cuctor's own.
llvm::Error settle_warnings(const NvccCommand& command, std::vector<Diagnostic>& warnings) {
  const auto is_warning = [](const Diagnostic& d) {
    return d.severity == Diagnostic::Severity::warning;
  };
  if (command.has("-w")) llvm::erase_if(warnings, is_warning);
  if (llvm::none_of(warnings, is_warning) ||
      !llvm::is_contained(command.values("-Werror"), "all-warnings")) {
    return llvm::Error::success();
  }
  for (Diagnostic& warning : llvm::make_filter_range(warnings, is_warning)) {
    warning.severity = Diagnostic::Severity::error;
  }
  return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(warnings));
}

bool has_host_code(const NvccCommand& command) {
  return command.product() != NvccCommand::Product::device_code;
}

llvm::Error run_steps(const std::string& source, const NvccCommand& command,
                      const std::optional<Placement>& placement, const Options& options,
                      const AnalysisSetup& setup, Rewrite& result) {
  auto findings = analyze(source, setup);
  if (!findings) return findings.takeError();
  result.findings = std::make_unique<Findings>(std::move(*findings));

  PlanOptions plan_options;
  plan_options.construct_shared = options.shared;
  plan_options.has_host_code = has_host_code(command);
  plan_options.bake = options.bake;
  plan_options.is_relocatable = llvm::is_contained(setup.passes.host, "__CUDACC_RDC__");
  const ProbeSetup probe{{"-I" + setup.runtime_include_directory},
                         placement.value_or(Placement()).paths,
                         options.bake_seconds};
  if (auto error =
          plan_and_bake(*result.findings, plan_options, command, probe).moveInto(result.plan))
    return error;
  if (auto error = settle_warnings(command, result.plan.warnings)) return error;
  if (!placement) return llvm::Error::success();
  return generate(result.findings->sources, result.plan, *placement).moveInto(result.output);
}

llvm::Expected<Rewrite> unchanged(const std::string& source,
                                  const std::optional<Placement>& placement,
                                  std::unique_ptr<const Findings> findings) {
  auto text = read_file(source);
  if (!text) return text.takeError();
  if (!findings) {
    auto minimal = std::make_unique<Findings>();
    minimal->sources[minimal->sources.intern(resolve(source), 0)].path = source;
    findings = std::move(minimal);
  }
  Rewrite result{std::move(findings)};
  if (placement) result.output.files.push_back({placement->output, std::move(*text)});
  return result;
}

}  // namespace

std::vector<std::string> Rewrite::inputs() const {
  llvm::SetVector<llvm::StringRef> paths;
  for (const Source& source : findings->sources) {
    if (llvm::sys::fs::exists(source.path)) paths.insert(source.path);
  }
  return {paths.begin(), paths.end()};
}

llvm::Expected<Rewrite> rewrite(const std::string& source, const NvccCommand& command,
                                const std::optional<Placement>& placement, const Options& options,
                                const Installation& installation, bool is_refused_by_nvcc,
                                const Refusals& refusals) {
  if (auto error = check_source(source)) return error;
  AnalysisSetup setup;
  setup.runtime_include_directory = installation.include_directory();
  setup.refusals = refusals;
  setup.may_bake = options.bake || !has_host_code(command);
  if (auto error = find_resource_directory().moveInto(setup.resource_directory)) return error;
  if (auto error = ask_for_passes(command).moveInto(setup.passes)) return error;

  Rewrite result;
  llvm::Error error = run_steps(source, command, placement, options, setup, result);
  if (!error) return result;
  const Failure failure = to_failure(std::move(error));

  // Under --shared, nvcc's success does not show that there is nothing to do.
  if (failure.kind != Failure::Kind::input && !is_refused_by_nvcc && !options.shared) {
    auto is_accepted = nvcc_accepts(command, source, installation.compile_flags());
    if (!is_accepted) return is_accepted.takeError();
    if (*is_accepted) return unchanged(source, placement, std::move(result.findings));
  }
  return llvm::make_error<Failure>(failure);
}

bool has_prefix_map(const NvccCommand& command, const std::string& source) {
  for (const std::string& argument : command.arguments()) {
    for (const llvm::StringRef flag : llvm::split(argument, ',')) {
      if (is_within(source, flag.split("-prefix-map=").second.split('=').first)) return true;
    }
  }
  return false;
}

}  // namespace cuctor
