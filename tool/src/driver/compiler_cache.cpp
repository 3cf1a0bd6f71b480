#include "driver/compiler_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Path.h>

#include "support/files.h"

namespace cuctor {

std::string cache_stamp(const Sources& sources) {
  llvm::BLAKE3 hasher;
  for (const Source& source : sources) hasher.update(source.text);
  return "\nstatic_assert(true, \"inputs: " + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true) +
         "\");\n";
}

bool is_under_base_directory(const Arguments& launchers, const std::string& source) {
  return llvm::any_of(launchers, [&](const std::string& launcher) {
    if (llvm::sys::path::filename(launcher) != "ccache") return false;
    // A ccache that cannot be run is reported when it is to compile.
    const std::optional<Outcome> answer =
        llvm::expectedToOptional(capture({launcher, "--get-config", "base_dir"}));
    return answer && is_within(source, llvm::StringRef(answer->out).trim());
  });
}

}  // namespace cuctor
