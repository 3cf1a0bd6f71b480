#include "other_plugin.h"

#include <dlfcn.h>

#include <string_view>

namespace cuctor::link {

OtherPlugin find_other_plugin(const std::vector<std::string>& words) {
  constexpr std::string_view resolution = "-plugin-opt=-fresolution=";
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
