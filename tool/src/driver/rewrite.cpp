#include "driver/rewrite.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>

#include "analysis/analyze.h"
#include "analysis/frontend/input_limits.h"
#include "bake/bake.h"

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

llvm::Error run_steps(const std::string& source, const std::optional<Placement>& placement,
                      const RewriteSetup& setup, Rewrite& result) {
  const Request& request = setup.toolchain.request();
  PlanOptions planning;
  planning.construct_shared = setup.options.shared;
  planning.has_host_code = request.product != Product::device_code;
  planning.bake = setup.options.bake;

  AnalysisSetup analysis;
  analysis.runtime_include_directory = setup.installation.include_directory();
  analysis.refusals = setup.refusals;
  analysis.may_bake = planning.bake || !planning.has_host_code;
  if (auto error = check_source(source)) return error;
  if (auto error = find_resource_directory().moveInto(analysis.resource_directory)) return error;
  if (auto error = setup.toolchain.passes().moveInto(analysis.passes)) return error;
  auto findings = analyze(source, analysis);
  if (!findings) return findings.takeError();
  result.findings = std::make_unique<Findings>(std::move(*findings));

  planning.is_relocatable = analysis.passes.is_relocatable;
  const ProbeSetup probe{setup.installation.compile_flags(), placement.value_or(Placement()).paths,
                         setup.options.bake_seconds};
  auto plan = plan_and_bake(*result.findings, planning, setup.toolchain, probe);
  if (auto error = std::move(plan).moveInto(result.plan)) return error;
  if (auto error = settle_warnings(request, result.plan.warnings)) return error;
  if (!placement) return llvm::Error::success();
  return generate(result.findings->sources, result.plan, *placement).moveInto(result.output);
}

llvm::Expected<bool> compiler_accepts(const std::string& source, const RewriteSetup& setup) {
  auto scratch = ScratchDirectory::create();
  if (!scratch) return scratch.takeError();
  const std::string& directory = setup.toolchain.directory();
  Arguments command = setup.toolchain.compile_alone(directory.empty() ? source : resolve(source),
                                                    join_path(scratch->path(), "output"));
  llvm::append_range(command, setup.installation.compile_flags());
  auto outcome = capture(command, directory);
  if (!outcome) return outcome.takeError();
  return outcome->status == 0;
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

llvm::Expected<Rewrite> rewrite(const std::string& source,
                                const std::optional<Placement>& placement,
                                const RewriteSetup& setup) {
  Rewrite result;
  llvm::Error error = run_steps(source, placement, setup, result);
  if (!error) return result;
  const Failure failure = to_failure(std::move(error));

  // Under --shared, the compiler's success does not show that there is nothing to do.
  if (failure.kind != Failure::Kind::input && !setup.is_rejected && !setup.options.shared) {
    auto is_accepted = compiler_accepts(source, setup);
    if (!is_accepted) return is_accepted.takeError();
    if (*is_accepted) return unchanged(source, placement, std::move(result.findings));
  }
  return llvm::make_error<Failure>(failure);
}

}  // namespace cuctor
