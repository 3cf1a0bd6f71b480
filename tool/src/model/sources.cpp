#include "model/sources.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {

std::vector<SourceId> Sources::absorb(Sources other) {
  std::vector<unsigned> entries(other.size());
  for (const auto& [key, id] : other.ids_) entries[id] = key.second;
  const SourceId first_new = size();
  std::vector<SourceId> ids;
  for (const auto& [source, entry] : llvm::zip_equal(other.all_, entries)) {
    ids.push_back(intern(source.real_path, entry));
  }

  for (auto [source, id] : llvm::zip_equal(other.all_, ids)) {
    Source& known = all_[id];
    std::map<unsigned, Include> includes = std::exchange(source.includes, {});
    if (id >= first_new) {
      known = std::move(source);
    } else if (!source.forced_as.empty()) {
      known.forced_as = source.forced_as;
    }
    for (auto& [offset, include] : includes) {
      if (include.target) include.target = ids[*include.target];
      if (include.target || known.includes.count(offset) == 0) {
        known.includes[offset] = std::move(include);
      }
    }
  }
  return ids;
}

}  // namespace cuctor
