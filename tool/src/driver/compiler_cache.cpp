#include "driver/compiler_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cstdlib>

namespace cuctor {
namespace {

bool is_ccache(llvm::StringRef launcher) { return llvm::sys::path::filename(launcher) == "ccache"; }

}  // namespace

llvm::Error DependMode::enter(const Arguments& launchers, const NvccCommand& command) {
  // ccache keeps no other results.
  is_on_ = llvm::any_of(launchers, is_ccache) && (command.has("-c") || command.has("-dc")) &&
           command.cuda_sources().size() == 1;
  if (!is_on_) return llvm::Error::success();
  setenv("CCACHE_DEPEND", "1", /*overwrite=*/0);
  if (command.has("-MD") || command.has("-MMD")) return llvm::Error::success();
  auto scratch = ScratchDirectory::create();
  if (scratch) scratch_.emplace(std::move(*scratch));
  return scratch.takeError();
}

Arguments DependMode::with_depfile(Arguments words) const {
  if (is_on_) std::replace(words.begin(), words.end(), std::string("-MMD"), std::string("-MD"));
  if (scratch_) llvm::append_values(words, "-MD", "-MF", join_path(scratch_->path(), "source.d"));
  return words;
}

std::string cache_stamp(const Sources& sources) {
  llvm::BLAKE3 hasher;
  for (const Source& source : sources) hasher.update(source.text);
  return "\nstatic_assert(true, \"inputs: " + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true) +
         "\");\n";
}

bool is_under_base_directory(const Arguments& launchers, const std::string& source) {
  return llvm::any_of(launchers, [&](const std::string& launcher) {
    if (!is_ccache(launcher)) return false;
    // A ccache that cannot be run is reported when it is to compile.
    const std::optional<Outcome> answer =
        llvm::expectedToOptional(capture({launcher, "--get-config", "base_dir"}));
    return answer && is_within(source, llvm::StringRef(answer->out).trim());
  });
}

}  // namespace cuctor
