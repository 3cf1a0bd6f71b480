#include "driver/wrapped_command.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Path.h>

#include "toolchain/lookup/lookup.h"

namespace cuctor {
namespace {

bool is_ccache(llvm::StringRef launcher) { return llvm::sys::path::filename(launcher) == "ccache"; }

}  // namespace

llvm::Expected<WrappedCommand> WrappedCommand::read(llvm::ArrayRef<std::string> words,
                                                    const Installation& installation) {
  WrappedCommand command;
  // A compiler with an unknown name follows the launchers that are known.
  command.launchers_ =
      llvm::any_of(words, is_compiler)
          ? words.take_until(is_compiler)
          : words.drop_back().take_while([](llvm::StringRef w) { return w.ends_with("ccache"); });
  words = words.drop_front(command.launchers_.size());
  auto compiler = find_compiler(words.front());
  if (!compiler) return compiler.takeError();
  command.toolchain_ = make_toolchain(*compiler, words.drop_front());

  command.runtime_flags_ = installation.compile_flags();
  const Request& request = command.toolchain_->request();
  if (request.product == Product::binary && request.has_inputs) {
    auto flags = installation.link_flags();
    if (!flags) return flags.takeError();
    llvm::append_range(command.runtime_flags_, *flags);
  }
  return command;
}

Arguments WrappedCommand::words(std::map<std::string, std::string> paths) const {
  CommandChanges changes = changes_;
  changes.paths = std::move(paths);
  Arguments words = launchers_;
  llvm::append_range(words, toolchain_->command(changes));
  llvm::append_range(words, runtime_flags_);
  return words;
}

llvm::Error WrappedCommand::enter_depend_mode() {
  const Request& request = toolchain_->request();
  // ccache keeps no other results.
  changes_.lists_all_headers =
      llvm::any_of(launchers_, is_ccache) && request.makes_objects && request.sources.size() == 1;
  if (!changes_.lists_all_headers) return llvm::Error::success();
  setenv("CCACHE_DEPEND", "1", /*overwrite=*/0);
  if (!toolchain_->depfile_for(request.sources.front()).empty()) return llvm::Error::success();
  auto scratch = ScratchDirectory::create();
  if (!scratch) return scratch.takeError();
  changes_.added_depfile = join_path(scratch_.emplace(std::move(*scratch)).path(), "source.d");
  return llvm::Error::success();
}

void WrappedCommand::stamp(Rewrite& rewrite) const {
  if (launchers_.empty()) return;
  llvm::BLAKE3 hasher;
  for (const Source& source : rewrite.findings->sources) hasher.update(source.text);
  rewrite.output.files.front().text +=
      "\nstatic_assert(true, \"inputs: " + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true) +
      "\");\n";
}

bool WrappedCommand::hides_folder_of(const std::string& source) const {
  const auto makes_it_relative = [&](const std::string& launcher) {
    if (!is_ccache(launcher)) return false;
    // A ccache that cannot be run is reported when it is to compile.
    const std::optional<Outcome> answer =
        llvm::expectedToOptional(capture({launcher, "--get-config", "base_dir"}));
    return answer && is_within(source, llvm::StringRef(answer->out).trim());
  };
  return toolchain_->maps_prefix_of(source) || llvm::any_of(launchers_, makes_it_relative);
}

}  // namespace cuctor
