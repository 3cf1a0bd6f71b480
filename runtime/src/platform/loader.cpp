#include "platform/loader.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <cstring>

namespace cuctor::detail {
namespace {

std::optional<Segment> segment_in(const dl_phdr_info& binary, Address address) {
  for (int i = 0; i != binary.dlpi_phnum; ++i) {
    const ElfW(Phdr) & header = binary.dlpi_phdr[i];
    const Range range{binary.dlpi_addr + header.p_vaddr, header.p_memsz};
    if (header.p_type == PT_LOAD && range.contains(address))
      return Segment{range, (header.p_flags & PF_W) != 0};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Segment> find_segment(Address address) {
  std::optional<Segment> found;
  for_each_binary([&](const dl_phdr_info& binary) {
    found = segment_in(binary, address);
    return found.has_value();
  });
  return found;
}

bool is_in_other_binary(Address address) {
  bool is_other = false;
  for_each_binary([&](const dl_phdr_info& binary) {
    if (!segment_in(binary, address)) return false;
    is_other = !segment_in(binary, reinterpret_cast<Address>(&segment_in));
    return true;
  });
  return is_other;
}

bool is_read_only(Address address) {
  bool found = false;
  for_each_binary([&](const dl_phdr_info& binary) {
    for (int i = 0; i != binary.dlpi_phnum; ++i) {
      const ElfW(Phdr) & header = binary.dlpi_phdr[i];
      const bool is_constant = header.p_type == PT_GNU_RELRO ||
                               (header.p_type == PT_LOAD && (header.p_flags & PF_W) == 0);
      found |=
          is_constant && Range{binary.dlpi_addr + header.p_vaddr, header.p_memsz}.contains(address);
    }
    return found;
  });
  return found;
}

bool is_readable(Address address) {
  // The kernel reads the signal set before it rejects the request, which therefore changes nothing.
  const Address word = address & ~(word_size - 1);
  const int saved_errno = errno;
  const bool is_fault =
      word == 0 ||
      (syscall(SYS_rt_sigprocmask, ~0, word, nullptr, word_size) != 0 && errno == EFAULT);
  errno = saved_errno;
  return !is_fault;
}

__attribute__((no_sanitize("address", "thread"))) void peek_bytes(Byte* to, Range from) {
  const volatile Byte* bytes = bytes_at(from.begin);
  for (std::size_t i = 0; i != from.size; ++i) to[i] = bytes[i];
}

bool is_inside_dlclose() {
  bool found = false;
  // By name, since `&dlclose` may be a stub in an executable that is not position-independent.
  const auto visit = [](_Unwind_Context* frame, void* data) {
    Dl_info function{};
    if (dladdr(pointer_to(_Unwind_GetRegionStart(frame)), &function) == 0 ||
        function.dli_sname == nullptr || std::strcmp(function.dli_sname, "dlclose") != 0) {
      return _URC_NO_REASON;
    }
    *static_cast<bool*>(data) = true;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &found);
  return found;
}

}  // namespace cuctor::detail
