// Lets a program have its own `--wrap` of a function that the runtime wraps too.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "elf_input.h"

namespace cuctor::link {

/// The program keeps the name `__wrap_f`. Its `__real_f` and the runtime's `__wrap_f` both become
/// `cuctor_f`, so a call goes from the program's wrapper to the runtime's, and from there to `f`.
class WrapperChains {
 public:
  using Names = std::set<std::string, std::less<>>;

  WrapperChains() = default;
  /// `flags_file` has the runtime's link flags, one on each line.
  WrapperChains(const std::vector<std::string>& command_line, const std::string& flags_file);

  /// The bytes of `input` with those names changed, if it has any.
  std::optional<std::string> rename(const ElfInput& input, std::string_view bytes);

  /// The functions whose wrapper was in none of those inputs, and so would go around the runtime.
  const Names& unchained() const { return unchained_; }

 private:
  Names shared_;
  Names unchained_;
};

}  // namespace cuctor::link
