#include "process/symbols.h"

#include <algorithm>
#include <cstring>

#include "platform/loader.h"

namespace cuctor::detail {
namespace {

struct FatBinaryHeader {
  static constexpr std::uint32_t expected_magic = 0xba55ed50;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

/// As in <fatbinary_section.h>.
struct FatBinaryWrapper {
  static constexpr int expected_magic = 0x466243b1;
  static constexpr int linked_version = 2;

  int magic;
  int version;
  const FatBinaryHeader* data;
};

}  // namespace

void Symbols::add(const Symbol& symbol) {
  // The reference that leads kernels to an object's storage has only a placeholder on the host.
  if (std::strstr(symbol.name, "13cuctor_device") != nullptr) return;
  // With separate compilation, a file that only declares a variable may give no size.
  const auto [entry, is_new] = symbols_.try_emplace(symbol.handle.begin, symbol);
  if (is_new) by_name_.emplace(symbol.name, symbol.handle.begin);
  Range& handle = entry->second.handle;
  handle.size = std::max(handle.size, symbol.handle.size);
}

void Symbols::add_device_code(const void* wrapper) {
  const auto* fields = static_cast<const FatBinaryWrapper*>(wrapper);
  if (fields == nullptr || fields->magic != FatBinaryWrapper::expected_magic) return;
  is_last_code_linked_ = fields->version == FatBinaryWrapper::linked_version;
  const FatBinaryHeader* header = fields->data;
  if (header == nullptr || header->magic != FatBinaryHeader::expected_magic) return;
  device_code_.push_back({address_of(header), header->header_size + header->size});
}

bool Symbols::is_exported(const Symbol& symbol) const {
  return is_last_code_linked_ && std::strstr(symbol.name, "__nv_static_") != symbol.name;
}

const Symbol* Symbols::find(const void* handle) const {
  const auto found = symbols_.find(address_of(handle));
  return found != symbols_.end() ? &found->second : nullptr;
}

std::vector<Address> Symbols::named(std::string_view name) const {
  std::vector<Address> handles;
  for (auto [each, last] = by_name_.equal_range(name); each != last; ++each)
    handles.push_back(each->second);
  return handles;
}

const Symbol* Symbols::holding(Address address) const {
  const auto after = symbols_.upper_bound(address);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = std::prev(after)->second;
  return symbol.handle.contains(address) ? &symbol : nullptr;
}

Module Symbols::module_of(const void* handle) const {
  const Symbol* symbol = find(handle);
  return symbol != nullptr ? symbol->module : nullptr;
}

std::vector<Range> Symbols::list_managed() const {
  std::vector<Range> list;
  for (const auto [address, size] : managed_) {
    if (*address != nullptr) list.push_back({address_of(*address), size});
  }
  return list;
}

bool Symbols::is_managed(Address address) const {
  return std::any_of(managed_.begin(), managed_.end(), [&](const Managed& variable) {
    return *variable.address != nullptr &&
           Range{address_of(*variable.address), variable.size}.reaches(address);
  });
}

std::optional<Range> Symbols::find_read_only_data(Address address) const {
  std::optional<Segment> segment = find_segment(address);
  if (!segment) segment = find_segment(address - 1);
  if (!segment || segment->is_writable) return std::nullopt;
  // Device code may be most of the segment, and no variable goes on into it.
  Address begin = segment->range.begin;
  Address end = segment->range.end();
  for (const Range code : device_code_) {
    if (code.end() <= address) begin = std::max(begin, code.end());
    if (code.begin >= address) end = std::min(end, code.begin);
  }
  return Range{begin, end - begin};
}

}  // namespace cuctor::detail
