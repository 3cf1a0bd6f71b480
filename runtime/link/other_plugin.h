// The compiler's own plug-in, which reads LTO code. It comes earlier on the command line.
#pragma once

#include <string>
#include <vector>

namespace cuctor::link {

struct OtherPlugin {
  /// Empty if there is none.
  std::string path;
  /// Where GCC's lists the symbols of the files that it has claimed. Clang's has no such file.
  std::string resolution_file;
};

/// `words` are the linker's command line.
OtherPlugin find_other_plugin(const std::vector<std::string>& words);

/// mold keeps only the last plug-in on its command line, and loads it only to read LTO code. This
/// loads the one that it needs then. Null if the linker has done so.
void* load_if_displaced(const OtherPlugin& plugin);

}  // namespace cuctor::link
