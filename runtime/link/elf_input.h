// What the plug-in reads of one input of the linker.
#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

namespace cuctor::link {

struct ElfInput {
  struct Symbol {
    std::string_view name;
    bool is_undefined;
    /// Whether another file's definition may take its place, or it may do without one.
    bool is_weak;
    /// Defined, and in memory that can be written.
    bool is_variable;
    /// Whether an instruction is known to load or store it, and not just to take its address.
    bool is_accessed = false;
  };

  /// `bytes` must outlive it. It has no symbols unless they are a 64-bit ELF file.
  explicit ElfInput(std::string_view bytes);

  Elf64_Ehdr header{};
  /// Whether a CUDA compiler made it, or a part of it.
  bool has_device_code = false;
  /// Those that other files can see.
  std::vector<Symbol> symbols;
};

}  // namespace cuctor::link
