// The device variables and kernels of this binary that CUDA knows, rewritten or not.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

/// A file's device code, or with separate compilation that of all the files.
using Module = const void*;

struct Symbol {
  /// The host variable whose address CUDA's symbol calls take.
  Range handle;
  Module module;
  const char* name;
  bool is_constant;
};

class Symbols {
 public:
  void add(const Symbol& symbol);
  /// CUDA will store the variable's address at `address`.
  void add_managed(void* const* address, std::size_t size) { managed_.push_back({address, size}); }
  void add_kernel(const void* stub, Module module) { kernels.emplace(stub, module); }
  /// Takes the argument of __cudaRegisterFatBinary.
  void add_device_code(const void* wrapper);

  const std::map<Address, Symbol>& all() const { return symbols_; }
  const Symbol* find(const void* handle) const;
  /// The handles of those with this name, each of another module.
  std::vector<Address> named(std::string_view name) const;
  const Symbol* holding(Address address) const;

  /// For a symbol of the last device code: whether other files can name its host variable.
  bool is_exported(const Symbol& symbol) const;

  /// Null for what is no symbol.
  Module module_of(const void* handle) const;

  /// The `__managed__` variables that CUDA has provided so far. They outlive every context.
  std::vector<Range> list_managed() const;
  bool is_managed(Address address) const;

  /// All the read-only data of a loaded binary around `address`, which has no known extent.
  std::optional<Range> find_read_only_data(Address address) const;

  std::unordered_multimap<const void*, Module> kernels;

 private:
  struct Managed {
    void* const* address;
    std::size_t size;
  };

  std::map<Address, Symbol> symbols_;
  std::unordered_multimap<std::string_view, Address> by_name_;
  std::vector<Managed> managed_;
  std::vector<Range> device_code_;
  bool is_last_code_linked_ = false;
};

}  // namespace cuctor::detail
