#include <llvm/Support/FileSystem.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

#include "driver/installation.h"
#include "driver/options.h"
#include "driver/queries.h"
#include "driver/standalone.h"
#include "driver/wrapper.h"
#include "support/diagnostic.h"
#include "support/signals.h"
#include "toolchain/lookup/lookup.h"

namespace cuctor {
namespace {

/// NVIDIA's wheels do not put their nvcc on the PATH. It is the last resort.
void offer_wheel_toolkit(const Options& options, const Installation& installation) {
  if (llvm::expectedToOptional(find_compiler(options.command.empty() ? "" : "nvcc"))) return;
  if (const std::optional<std::string> folder = installation.wheel_toolkit()) {
    const std::string path = llvm::sys::Process::GetEnv("PATH").value_or("/usr/bin:/bin");
    setenv("PATH", (path + ":" + *folder).c_str(), /*overwrite=*/1);
  }
}

llvm::Expected<int> run_command(llvm::ArrayRef<std::string> arguments,
                                const Installation& installation) {
  llvm::errs().enable_colors(llvm::errs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR"));
  auto options = parse_options(arguments);
  if (!options) return options.takeError();
  if (const std::optional<bool> colour = options->colour) llvm::errs().enable_colors(*colour);
  offer_wheel_toolkit(*options, installation);
  if (!options->is_query()) {
    return (options->command.empty() ? run_standalone : run_wrapper)(*options, installation);
  }
  if (options->version) {
    llvm::outs() << "cuctor " CUCTOR_VERSION "\n";
  } else if (auto error = answer_query(*options, installation)) {
    return error;
  }
  return 0;
}

llvm::Error finish_output() {
  llvm::outs().flush();
  const std::error_code error = llvm::outs().error();
  llvm::outs().clear_error();
  return error ? input_error("cannot write to standard output: " + error.message())
               : llvm::Error::success();
}

int report(llvm::Error error) {
  const Failure failure = to_failure(std::move(error));
  failure.log(llvm::errs());
  return failure.exit_status();
}

}  // namespace
}  // namespace cuctor

int main(int argc, char** argv) {
  const llvm::PrettyStackTraceProgram crash_note(argc, argv);
  cuctor::handle_signals();
  llvm::setBugReportMsg(
      "cuctor has crashed. Please report this, with the command and its source.\n");
  const cuctor::Installation installation(llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::Expected<int> status =
      cuctor::run_command(cuctor::Arguments(argv + 1, argv + argc), installation);
  const int result = status ? *status : cuctor::report(status.takeError());
  llvm::Error error = cuctor::finish_output();
  cuctor::stop_if_interrupted();
  return error ? cuctor::report(std::move(error)) : result;
}
