// The inputs that GCC's plug-in has claimed, and which no other plug-in gets to see.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cuctor::link {

struct LtoInput {
  struct Symbol {
    std::string name;
    /// Whether the file only declares it.
    bool is_undefined;
    /// Whether only LTO code names it, so that the symbol may be gone after optimization.
    bool may_vanish;
  };

  bool has_device_code = false;
  /// Without the C++ functions.
  std::vector<Symbol> symbols;
  /// The names of those.
  std::vector<std::string> functions;
};

/// From GCC's resolution file, which is empty or missing if it claimed nothing. Absent if that is
/// not understood.
std::optional<std::vector<LtoInput>> read_lto_inputs(const std::string& resolution_file);

}  // namespace cuctor::link
