// The variables that plain C++ files name, as the linker's plug-in has listed them. Such a file
// announces none of its uses.
#pragma once

#include "platform/address.h"

namespace cuctor::detail {

enum class PlainUse : unsigned char {
  none,
  /// The file may only pass it to a symbol call, or include its inline definition.
  possible,
  certain,
};

/// By the files of this binary, and of the program.
PlainUse plain_use_of(Address variable);

/// Whether that may miss some, as the plug-in did not see all of this binary's files.
bool has_unseen_files();

}  // namespace cuctor::detail
