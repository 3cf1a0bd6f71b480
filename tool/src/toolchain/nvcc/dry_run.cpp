// What `nvcc --dryrun` tells about a command.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include "toolchain/host_compiler.h"
#include "toolchain/nvcc/nvcc.h"
#include "toolchain/toolkit.h"

namespace cuctor {
namespace {

/// The value of a variable of nvcc's profile.
llvm::StringRef setting_in(llvm::ArrayRef<std::string> lines, const std::string& name) {
  for (llvm::StringRef line : llvm::reverse(lines)) {
    if (line.consume_front(name + "=")) return line;
  }
  return "";
}

void find_toolkit(llvm::ArrayRef<std::string> lines, Passes& passes) {
  // `-I"/cuda/include" "-isystem" "/cuda/include/cccl"` names two directories.
  for (const char* variable : {"INCLUDES", "SYSTEM_INCLUDES"}) {
    for (llvm::StringRef path : split_words(setting_in(lines, variable))) {
      path.consume_front("-I");
      if (!path.starts_with("-")) passes.toolkit_directories.push_back(resolve(path));
    }
  }
  add_toolkit_paths(passes);
}

}  // namespace

llvm::Expected<Arguments> Nvcc::dry_run(const Arguments& arguments) const {
  auto outcome = ask_compiler(call(arguments, {"--dryrun"}), directory(), program_);
  if (!outcome) return outcome.takeError();
  Arguments lines;
  for (llvm::StringRef line : llvm::split(outcome->err, '\n')) {
    if (line.consume_front("#$ ")) lines.push_back(line.str());
  }
  if (llvm::any_of(lines, [](llvm::StringRef line) { return line.contains("-D__CUDACC__"); }))
    return lines;
  return input_error(quote(program_) + " does not answer --dryrun as nvcc does",
                     "cuctor needs nvcc from CUDA 12 or later");
}

llvm::Expected<Passes> Nvcc::passes() const {
  Arguments arguments = command_.compile_flags();
  llvm::append_values(arguments, "-c", "cuctor.cu");
  auto lines = dry_run(arguments);
  if (!lines) return lines.takeError();

  Passes passes;
  Arguments host_command;
  for (const llvm::StringRef line : *lines) {
    if (!line.contains(" -E ") || !line.contains(" -D__CUDACC__ ")) continue;
    auto words = expand_command(line, directory());
    if (!words) return words.takeError();
    Arguments flags = keep_parsing_flags(*words, directory());
    if (const auto depth = command_.last_value("-ftemplate-depth")) {
      flags.push_back("-ftemplate-depth=" + *depth);
    }
    if (!line.contains("-D__CUDA_ARCH__=")) {
      host_command = *words;
      passes.host = flags;
    } else if (!llvm::is_contained(passes.devices, flags)) {
      passes.devices.push_back(flags);
    }
  }
  if (host_command.empty() || passes.devices.empty()) {
    return input_error(quote(program_) +
                       " does not compile for both the host and a GPU under these flags");
  }
  passes.relaxed_constexpr = llvm::is_contained(passes.host, "__CUDACC_RELAXED_CONSTEXPR__");
  passes.is_relocatable = llvm::is_contained(passes.host, "__CUDACC_RDC__");

  // nvcc has a PATH of its own, on which Debian's finds the g++ that suits it.
  const auto path = llvm::to_vector(llvm::split(setting_in(*lines, "PATH"), ':'));
  if (const auto found = llvm::sys::findProgramByName(host_command.front(), path))
    host_command.front() = *found;
  if (auto error = add_host_defaults(host_command, directory(), passes)) return error;
  find_toolkit(*lines, passes);
  return passes;
}

}  // namespace cuctor
