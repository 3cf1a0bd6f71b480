#include "driver/queries.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/YAMLParser.h>

#include "support/depfile.h"
#include "toolchain/lookup/lookup.h"

namespace cuctor {
namespace {

llvm::Error print_clangd_settings(const Options& options, const Installation& installation) {
  auto compiler = find_compiler(options.compiler);
  if (!compiler) return compiler.takeError();
  auto passes = make_toolchain(*compiler, options.compiler_flags)->passes();
  if (!passes) return passes.takeError();
  auto settings = read_file(installation.private_path("editor/clangd.yaml"));
  if (!settings) return settings.takeError();

  Arguments flags = installation.compile_flags();
  flags.push_back("-include" + installation.private_path("editor/clangd.h"));
  for (const std::string& directory : passes->toolkit_directories)
    flags.push_back("-isystem" + directory);
  const auto [before, after] = llvm::StringRef(*settings).split("@FLAGS@\n");
  llvm::outs() << before;
  for (const std::string& flag : flags)
    llvm::outs() << "    - \"" << llvm::yaml::escape(flag) << "\"\n";
  llvm::outs() << after;
  return llvm::Error::success();
}

}  // namespace

llvm::Error answer_query(const Options& options, const Installation& installation) {
  if (options.help) {
    print_help(llvm::outs());
    return llvm::Error::success();
  }
  if (options.clangd) return print_clangd_settings(options, installation);
  if (options.cmake_directory) {
    auto directory = installation.cmake_directory();
    if (directory) llvm::outs() << *directory << '\n';
    return directory.takeError();
  }
  Arguments flags = options.cflags ? installation.compile_flags() : Arguments();
  if (options.libs) {
    auto link_flags = installation.link_flags();
    if (!link_flags) return link_flags.takeError();
    llvm::append_range(flags, *link_flags);
  }
  // Escaped as pkg-config does, for a makefile's recipe.
  llvm::interleave(llvm::map_range(flags, escape_for_make), llvm::outs(), " ");
  llvm::outs() << '\n';
  return llvm::Error::success();
}

}  // namespace cuctor
