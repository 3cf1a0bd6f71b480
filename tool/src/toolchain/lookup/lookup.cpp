#include "toolchain/lookup/lookup.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include "toolchain/clang/clang.h"
#include "toolchain/nvcc/nvcc.h"

namespace cuctor {
namespace {

bool is_clang(llvm::StringRef program) {
  static const llvm::Regex name(R"(^(.+-)?clang(\+\+)?(-[0-9.]+)?$)");
  return name.match(llvm::sys::path::filename(program));
}

}  // namespace

bool is_compiler(llvm::StringRef program) {
  return !program.starts_with("-") &&
         (llvm::sys::path::filename(program) == "nvcc" || is_clang(program));
}

llvm::ArrayRef<std::string> without_launchers(llvm::ArrayRef<std::string> command) {
  for (size_t i = 0; i < command.size(); ++i) {
    // What follows is the host's compiler, for an nvcc under another name.
    if (command[i] == "-ccbin" || command[i] == "--compiler-bindir") break;
    if (is_compiler(command[i])) return command.drop_front(i);
  }
  return {};
}

llvm::Expected<std::string> find_compiler(const std::string& requested) {
  const auto variable = [](llvm::StringRef name) {
    return llvm::sys::Process::GetEnv(name).value_or("");
  };
  const std::string named = requested.empty() ? variable("CUDACXX") : requested;
  const auto on_path = llvm::sys::findProgramByName(named.empty() ? "nvcc" : named);
  if (on_path && llvm::sys::fs::can_execute(*on_path)) return *on_path;
  if (named.empty()) {
    for (const std::string& root : {variable("CUDA_PATH"), variable("CUDA_HOME")}) {
      if (!root.empty() && llvm::sys::fs::can_execute(root + "/bin/nvcc"))
        return root + "/bin/nvcc";
    }
  }
  return input_error("no CUDA toolkit: cannot find " + quote(named.empty() ? "nvcc" : named),
                     "put nvcc on the PATH, or name it with --nvcc or $CUDACXX");
}

std::unique_ptr<Toolchain> make_toolchain(const std::string& compiler, const Arguments& arguments,
                                          const std::string& directory) {
  // A link such as `c++` may lead to Clang.
  if (is_clang(compiler) || is_clang(resolve(compiler)))
    return std::make_unique<ClangCuda>(compiler, arguments, directory);
  return std::make_unique<Nvcc>(compiler, arguments, directory);
}

}  // namespace cuctor
