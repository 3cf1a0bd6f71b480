// Lets a program have its own `--wrap` of a function that the runtime wraps too.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "elf_input.h"

namespace cuctor::link {

/// The program keeps the name `__wrap_f`. Its `__real_f` and the runtime's `__wrap_f` both become
/// `cuctor_f`, so a call goes from the program's wrapper to the runtime's, and from there to `f`.
/// Where the order of the inputs rules that out, both keep their name and the link fails.
class WrapperChains {
 public:
  /// `flags_file` has the runtime's link flags, one on each line.
  void read_flags(const std::string& flags_file);

  /// The bytes of `input` with those names changed, if it has any. Takes inputs in link order.
  std::optional<std::string> rename(const ElfInput& input, std::string_view bytes);

 private:
  using Names = std::set<std::string, std::less<>>;

  /// What the runtime wraps, less what an earlier input has reached without a wrapper.
  Names open_;
  Names chained_;
};

}  // namespace cuctor::link
