#include "driver/dropped_calls.h"

namespace cuctor {

llvm::Error check_dropped_calls(const Sources& sources, const Plan& plan, const Passes& passes,
                                const Toolchain& toolchain, const Installation& installation) {
  if (plan.library.functions.empty()) return llvm::Error::success();
  auto scratch = ScratchDirectory::create();
  if (!scratch) return scratch.takeError();
  ProbeFiles files{join_path(scratch->path(), "source.cu"), join_path(scratch->path(), "output")};
  auto output = generate(sources, plan, {files.source, Placement::Paths::in_place});
  if (!output) return output.takeError();
  files.forced_includes = output->forced_includes;
  if (auto error = make_directories(header_directory_of(files.source))) return error;
  if (auto error = write_files(output->files)) return error;

  auto dropped = toolchain.find_dropped_calls(files, passes, installation.compile_flags());
  if (!dropped || dropped->empty()) return dropped.takeError();
  const Reason cause{Reason::unseen_by_analysis, {}, dropped->front()};
  return llvm::make_error<Failure>(
      Failure::Kind::refusal,
      std::vector{explain(Diagnostic::Severity::error,
                          {Reason::cannot_use_library, plan.library.first_call}, cause)});
}

}  // namespace cuctor
