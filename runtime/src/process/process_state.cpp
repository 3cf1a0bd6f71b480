#include "process/process_state.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "platform/failure.h"

// The note holds the distance to the pointer, which the linker works out: no relocation is left.
__asm__(R"(
  .pushsection .note.cuctor, "a", %note
  .balign 4
  .long 7, 4, 1
  .asciz "cuctor"
  .balign 4
  .long cuctor_process_state - .
  .popsection
)");

namespace cuctor::detail {

__attribute__((used)) std::atomic<ProcessState*> cuctor_process_state{nullptr};

namespace {

struct Note {
  ElfW(Nhdr) header;
  std::array<char, 8> name;
};

constexpr Note our_note{{7, 4, 1}, {"cuctor"}};

ProcessState* find_state_in(const dl_phdr_info& binary) {
  for (int i = 0; i != binary.dlpi_phnum; ++i) {
    const ElfW(Phdr) & segment = binary.dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    // Linkers differ in how they pad notes of mixed alignment, so try every position.
    const Range notes{binary.dlpi_addr + segment.p_vaddr, segment.p_memsz};
    for (Address at = notes.begin; at + sizeof(Note) + 4 <= notes.end(); at += 4) {
      if (std::memcmp(pointer_to(at), &our_note, sizeof(Note)) != 0) continue;
      const Address field = at + sizeof(Note);
      const Address pointer = field + *static_cast<const std::int32_t*>(pointer_to(field));
      return static_cast<std::atomic<ProcessState*>*>(pointer_to(pointer))->load();
    }
  }
  return nullptr;
}

/// Calls `visit` with each loaded binary until it returns true.
template <class Visit>
void for_each_binary(Visit visit) {
  const auto call = [](dl_phdr_info* binary, std::size_t, void* data) {
    return (*static_cast<Visit*>(data))(*binary) ? 1 : 0;
  };
  dl_iterate_phdr(call, &visit);
}

/// The loader's recursive lock on its list of binaries is the one lock that they all share already.
template <class Action>
void with_loader_lock(Action action) {
  for_each_binary([&](const dl_phdr_info&) {
    action();
    return true;
  });
}

bool is_in_this_binary(const void* code) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(code, &theirs) != 0 && dladdr(&cuctor_process_state, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

}  // namespace

ProcessState& ProcessState::attach() {
  with_loader_lock([] {
    if (cuctor_process_state.load() != nullptr) return;
    ProcessState* process = nullptr;
    for_each_binary([&](const dl_phdr_info& binary) {
      process = find_state_in(binary);
      return process != nullptr;
    });
    if (process == nullptr) {
      // Another binary may free it, and have another operator delete.
      void* memory = std::malloc(sizeof(ProcessState));
      if (memory == nullptr) stop("cuctor: error: out of memory");
      process = ::new (memory) ProcessState;
    }
    ++process->binaries_;
    cuctor_process_state.store(process);
  });
  return *cuctor_process_state.load();
}

void ProcessState::release() {
  ProcessState* process = cuctor_process_state.load();
  if (process == nullptr) return;
  process->lock();
  if (is_in_this_binary(reinterpret_cast<const void*>(process->handler_)))
    process->handler_ = nullptr;
  process->unlock();
  with_loader_lock([&] {
    cuctor_process_state.store(nullptr);
    if (--process->binaries_ == 0) std::free(process);
  });
}

void ProcessState::join(Member& member) {
  member.next = nullptr;
  member.previous = std::exchange(last_, &member);
  if (member.previous != nullptr) {
    member.previous->next = &member;
  } else {
    first_.store(&member);
  }
}

void ProcessState::leave(Member& member) {
  (member.next != nullptr ? member.next->previous : last_) = member.previous;
  if (member.previous != nullptr) {
    member.previous->next = member.next;
  } else {
    first_.store(member.next);
  }
}

cuctor_error_handler ProcessState::exchange_handler(cuctor_error_handler handler) {
  return std::exchange(handler_, handler);
}

bool is_inside_dlclose() {
  bool found = false;
  const auto visit = [](_Unwind_Context* frame, void* data) {
    if (_Unwind_GetRegionStart(frame) != reinterpret_cast<Address>(&dlclose)) return _URC_NO_REASON;
    *static_cast<bool*>(data) = true;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &found);
  return found;
}

}  // namespace cuctor::detail
