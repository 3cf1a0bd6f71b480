#include "driver/wrapped_command.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "toolchain/lookup/lookup.h"

namespace cuctor {

llvm::Expected<WrappedCommand> WrappedCommand::read(llvm::ArrayRef<std::string> words,
                                                    const Installation& installation) {
  WrappedCommand command;
  // A compiler with an unknown name follows the launchers that are known.
  const size_t known = without_launchers(words).size();
  command.launchers_ =
      known != 0
          ? words.drop_back(known)
          : words.drop_back().take_while([](llvm::StringRef w) { return w.ends_with("ccache"); });
  words = words.drop_front(command.launchers_.size());
  auto compiler = find_compiler(words.front());
  if (!compiler) return compiler.takeError();
  if (const std::string real = resolve(*compiler); llvm::StringRef(real).ends_with("ccache")) {
    command.linked_launcher_ = real;
  }
  command.toolchain_ = make_toolchain(*compiler, words.drop_front());
  if (auto error = command.save_standard_input()) return error;

  command.runtime_flags_ = installation.compile_flags();
  const Request& request = command.toolchain_->request();
  if (request.links_cuda) {
    auto flags = installation.link_flags();
    if (!flags) return flags.takeError();
    llvm::append_range(command.runtime_flags_, *flags);
    // The wrapped functions are referred to weakly, which does not make a library needed.
    if (!request.cudart.empty()) {
      for (const char* flag :
           {"--push-state", "--no-as-needed", request.cudart.c_str(), "--pop-state"})
        llvm::append_values(command.runtime_flags_, "-Xlinker", flag);
    }
  }
  return command;
}

std::string WrappedCommand::find_ccache() const {
  for (const std::string& launcher :
       llvm::concat<const std::string>(launchers_, llvm::ArrayRef(linked_launcher_))) {
    if (llvm::sys::path::filename(launcher) == "ccache") return launcher;
  }
  return "";
}

llvm::Expected<std::string> WrappedCommand::scratch_file(llvm::StringRef name) {
  if (!scratch_) {
    if (auto error = ScratchDirectory::create().moveInto(scratch_)) return error;
  }
  return join_path(scratch_->path(), name);
}

/// It must be read more than once. The compiler, too, would read it from a temporary file.
llvm::Error WrappedCommand::save_standard_input() {
  const Request& request = toolchain_->request();
  if (request.product == Product::nothing_compiled || !llvm::is_contained(request.sources, "-")) {
    return llvm::Error::success();
  }
  const auto text = llvm::MemoryBuffer::getSTDIN();
  if (!text) return input_error("cannot read standard input: " + text.getError().message());
  auto path = scratch_file("stdin");
  if (!path) return path.takeError();
  toolchain_->replace_source("-", *path);
  return write_files(File{*path, (*text)->getBuffer().str()});
}

Arguments WrappedCommand::wrapped(const Arguments& command) const {
  Arguments words;
  llvm::append_range(words, llvm::concat<const std::string>(launchers_, command, runtime_flags_));
  return words;
}

llvm::Expected<Outcome> WrappedCommand::compile(CommandChanges changes,
                                                const std::string& directory) const {
  changes.lists_all_headers = changes_.lists_all_headers;
  changes.added_depfile = changes_.added_depfile;
  Outcome all;
  for (const Arguments& command : toolchain_->commands(changes, directory)) {
    auto outcome = capture(wrapped(command));
    if (!outcome) return outcome.takeError();
    all = {outcome->status, all.out + outcome->out, all.err + outcome->err};
    if (all.status != 0) break;
  }
  return all;
}

llvm::Error WrappedCommand::enter_depend_mode() {
  const Request& request = toolchain_->request();
  // ccache keeps no other results.
  changes_.lists_all_headers =
      !find_ccache().empty() && request.makes_objects && request.sources.size() == 1;
  if (!changes_.lists_all_headers) return llvm::Error::success();
  setenv("CCACHE_DEPEND", "1", /*overwrite=*/0);
  if (!toolchain_->depfile_for(request.sources.front()).empty()) return llvm::Error::success();
  return scratch_file("source.d").moveInto(changes_.added_depfile);
}

void WrappedCommand::stamp(Rewrite& rewrite) const {
  if (!has_launcher()) return;
  llvm::BLAKE3 hasher;
  for (const Source& source : rewrite.findings->sources) hasher.update(source.text);
  rewrite.output.files.front().text +=
      "\nstatic_assert(true, \"inputs: " + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true) +
      "\");\n";
}

bool WrappedCommand::is_under_base_directory(const std::string& source) const {
  if (find_ccache().empty()) return false;
  // A ccache that cannot be run is reported when it is to compile.
  const std::optional<Outcome> answer =
      llvm::expectedToOptional(capture({find_ccache(), "--get-config", "base_dir"}));
  return answer && is_within(source, llvm::StringRef(answer->out).trim());
}

}  // namespace cuctor
