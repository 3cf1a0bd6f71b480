// nvcc's options, as far as it takes to tell inputs from values, and phases apart. An option that
// is not here is passed on as one word.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "toolchain/toolchain.h"

namespace cuctor {

struct NvccOption {
  enum Trait : unsigned {
    valued = 1,
    incidental = 2,  ///< It concerns outputs or reporting, and not how a source is read.
    phase = 4,
  };

  unsigned traits = 0;
  /// The most that a command with this option makes.
  Product product = Product::binary;
  /// Empty if the option is not in the table.
  llvm::StringRef short_name;
};

/// Looks an option up by either name.
NvccOption find_nvcc_option(llvm::StringRef name);

}  // namespace cuctor
