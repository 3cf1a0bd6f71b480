#include "wrapper_chains.h"

#include <algorithm>
#include <fstream>
#include <map>

namespace cuctor::link {
namespace {

// The three are equally long, so a name changes in place.
constexpr std::string_view wrap_prefix = "__wrap_";
constexpr std::string_view real_prefix = "__real_";
constexpr std::string_view chain_prefix = "cuctor_";

/// Empty unless `text` starts with `prefix`.
std::string after(std::string_view prefix, std::string_view text) {
  return std::string(text.substr(0, prefix.size()) == prefix ? text.substr(prefix.size()) : "");
}

/// Generated code has only weak definitions in cuctor's namespace.
bool is_runtimes_own(const ElfInput::Symbol& symbol) {
  const auto starts_with = [&](std::string_view prefix) {
    return symbol.name.rfind(prefix, 0) == 0;
  };
  return !symbol.is_undefined && !symbol.is_weak &&
         (starts_with("_ZN6cuctor") || starts_with("__wrap_cuctor_") ||
          symbol.name == "cuctor_operator_new");
}

/// How often the command line wraps each function.
std::map<std::string, int> count_wraps(const std::vector<std::string>& words) {
  std::map<std::string, int> counts;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_separate = words[i - 1] == "--wrap" || words[i - 1] == "-wrap";
    ++counts[is_separate ? words[i] : after("--wrap=", words[i]) + after("-wrap=", words[i])];
  }
  return counts;
}

}  // namespace

WrapperChains::WrapperChains(const std::vector<std::string>& command_line,
                             const std::string& flags_file) {
  std::map<std::string, int> counts = count_wraps(command_line);
  // A command may have the runtime's flags twice.
  const int runtimes_own = counts["cuctor_needs_the_link_flags_printed_by_cuctor_libs"];
  std::ifstream flags(flags_file);
  for (std::string flag; std::getline(flags, flag);) {
    const std::string function = after("--wrap=", flag);
    if (!function.empty() && counts[function] > runtimes_own) shared_.insert(function);
  }
  unchained_ = shared_;
}

std::optional<std::string> WrapperChains::rename(const ElfInput& input, std::string_view bytes) {
  if (shared_.empty() || input.header.e_type != ET_REL) return std::nullopt;
  const bool is_runtime = std::any_of(input.symbols.begin(), input.symbols.end(), is_runtimes_own);
  std::optional<std::string> renamed;
  for (const ElfInput::Symbol& symbol : input.symbols) {
    if (!is_runtime && !symbol.is_undefined) unchained_.erase(after(wrap_prefix, symbol.name));
    if (shared_.count(after(is_runtime ? wrap_prefix : real_prefix, symbol.name)) == 0) continue;
    if (!renamed) renamed = bytes;
    renamed->replace(symbol.name.data() - bytes.data(), chain_prefix.size(), chain_prefix);
  }
  return renamed;
}

}  // namespace cuctor::link
