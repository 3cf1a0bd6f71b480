#include "process/plain_files.h"

#include <algorithm>

namespace cuctor::detail {

struct PlainUseRow {
  Address variable;
  /// A PlainUse, which is `none` in the last row.
  Address use;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): the linker knows their lengths.
extern "C" __attribute__((weak, visibility("hidden"))) const PlainUseRow cuctor_plain_uses[];
extern "C" __attribute__((weak, visibility("default")))
const PlainUseRow cuctor_plain_uses_of_program[];
// NOLINTEND(modernize-avoid-c-arrays)
extern "C" __attribute__((weak, visibility("hidden"))) const char cuctor_all_seen;

bool has_unseen_files() { return &cuctor_all_seen == nullptr; }

PlainUse plain_use_of(Address variable) {
  PlainUse use = PlainUse::none;
  for (const PlainUseRow* row : {+cuctor_plain_uses, +cuctor_plain_uses_of_program}) {
    for (; row != nullptr && row->use != 0; ++row) {
      if (row->variable == variable) use = std::max(use, static_cast<PlainUse>(row->use));
    }
  }
  return use;
}

}  // namespace cuctor::detail
