// The options of nvcc that cuctor must recognize to tell inputs from values, and phases apart.
// Any other option is passed on as one word.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "toolchain/nvcc/command.h"

namespace cuctor {

struct NvccOption {
  llvm::StringRef short_name;
  llvm::StringRef long_name;
  bool takes_value = false;
  /// It concerns outputs or reporting, and not how a source is read.
  bool is_incidental = false;
  /// The most that a command with this option makes.
  NvccCommand::Product product = NvccCommand::Product::binary;
};

/// Looks an option up by either name. Null if it is not in the table.
const NvccOption* find_nvcc_option(llvm::StringRef name);

}  // namespace cuctor
