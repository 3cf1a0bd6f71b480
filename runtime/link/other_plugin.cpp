#include "other_plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <vector>

namespace cuctor::link {
namespace {

/// The response files of both compilers have a word on each line.
void read_words(const std::string& file, char separator, std::vector<std::string>& words) {
  std::ifstream stream(file);
  for (std::string word; std::getline(stream, word, separator);) {
    if (separator == '\n') word.erase(std::remove(word.begin(), word.end(), '\\'), word.end());
    words.push_back(word);
    if (separator == '\0' && word[0] == '@') read_words(word.substr(1), '\n', words);
  }
}

}  // namespace

OtherPlugin find_other_plugin() {
  constexpr std::string_view resolution = "-plugin-opt=-fresolution=";
  std::vector<std::string> words;
  read_words("/proc/self/cmdline", '\0', words);
  OtherPlugin plugin;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "-plugin" && plugin.path.empty()) plugin.path = words[i];
    if (words[i].rfind(resolution, 0) == 0)
      plugin.resolution_file = words[i].substr(resolution.size());
  }
  return plugin;
}

void* load_if_displaced(const OtherPlugin& plugin) {
  const char* path = plugin.path.c_str();
  if (plugin.path.empty() || dlopen(path, RTLD_NOW | RTLD_NOLOAD) != nullptr) return nullptr;
  return dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

}  // namespace cuctor::link
