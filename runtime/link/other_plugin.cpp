#include "other_plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace cuctor::link {
namespace {

/// Both compilers write `-plugin PATH`, and their response files have a word on each line.
std::string find_plugin(const std::string& file, char separator) {
  std::ifstream words(file);
  for (std::string word; std::getline(words, word, separator);) {
    if (word == "-plugin" && std::getline(words, word, separator)) {
      if (separator == '\n') word.erase(std::remove(word.begin(), word.end(), '\\'), word.end());
      return word;
    }
    if (separator == '\0' && word[0] == '@') {
      if (std::string found = find_plugin(word.substr(1), '\n'); !found.empty()) return found;
    }
  }
  return "";
}

}  // namespace

void* load_displaced_plugin() {
  const std::string path = find_plugin("/proc/self/cmdline", '\0');
  if (path.empty() || dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) return nullptr;
  return dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
}

}  // namespace cuctor::link
