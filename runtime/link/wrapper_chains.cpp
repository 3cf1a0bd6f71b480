#include "wrapper_chains.h"

#include <algorithm>
#include <fstream>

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

}  // namespace

void WrapperChains::read_flags(const std::string& flags_file) {
  std::ifstream flags(flags_file);
  for (std::string flag; std::getline(flags, flag);) open_.insert(after("--wrap=", flag));
  open_.erase("");
}

std::optional<std::string> WrapperChains::rename(const ElfInput& input, std::string_view bytes) {
  if (input.header.e_type != ET_REL) return std::nullopt;
  const bool is_runtime = std::any_of(input.symbols.begin(), input.symbols.end(), is_runtimes_own);
  for (const ElfInput::Symbol& symbol : input.symbols) {
    const std::string function = after(wrap_prefix, symbol.name);
    if (!symbol.is_undefined && open_.erase(function) != 0 && !is_runtime)
      chained_.insert(function);
  }
  std::optional<std::string> renamed;
  for (const ElfInput::Symbol& symbol : input.symbols) {
    const std::string function = after(is_runtime ? wrap_prefix : real_prefix, symbol.name);
    open_.erase(function);
    if (chained_.count(function) == 0) continue;
    if (!renamed) renamed = bytes;
    renamed->replace(symbol.name.data() - bytes.data(), chain_prefix.size(), chain_prefix);
  }
  return renamed;
}

}  // namespace cuctor::link
