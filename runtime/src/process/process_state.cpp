#include "process/process_state.h"

#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "platform/failure.h"
#include "platform/loader.h"

// The note only says that the binary has an anchor. It cannot say where, since patchelf moves
// notes.
__asm__(R"(
  .pushsection .note.cuctor, "a", %note
  .balign 4
  .long 7, 0, 2
  .asciz "cuctor"
  .balign 4
  .popsection
)");

namespace cuctor::detail {
namespace {

/// The type of the note above.
constexpr unsigned process_state_version = 2;
constexpr std::uint64_t anchor_magic = 0x726f'7463'7563'0000 + process_state_version;

struct Note {
  ElfW(Nhdr) header;
  std::array<char, 8> name;
};

constexpr Note our_note{{7, 0, process_state_version}, {"cuctor"}};

bool has_our_note(const dl_phdr_info& binary) {
  for (int i = 0; i != binary.dlpi_phnum; ++i) {
    const ElfW(Phdr) & segment = binary.dlpi_phdr[i];
    if (segment.p_type == PT_NOTE &&
        memmem(pointer_to(binary.dlpi_addr + segment.p_vaddr), segment.p_memsz, &our_note,
               sizeof our_note) != nullptr) {
      return true;
    }
  }
  return false;
}

ProcessState* find_state_in(const dl_phdr_info& binary) {
  for (int i = 0; i != binary.dlpi_phnum; ++i) {
    const ElfW(Phdr) & segment = binary.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const Range data{binary.dlpi_addr + segment.p_vaddr, segment.p_filesz};
    if (data.contains(address_of(&anchor))) return nullptr;
    for (Address at = align_up(data.begin, word_size); at + sizeof(Anchor) <= data.end();
         at += word_size) {
      if (peek_word(at) == anchor_magic && peek_word(at + word_size) == at) {
        return static_cast<Anchor*>(pointer_to(at))->state.load();
      }
    }
  }
  return nullptr;
}

/// The loader's lock on its list of binaries is the one lock that they all share already.
template <class Action>
void with_loader_lock(Action action) {
  for_each_binary([&](const dl_phdr_info&) {
    action();
    return true;
  });
}

/// Another binary may free it, and have another operator delete.
template <class T>
void* allocate_shared() {
  void* memory = std::aligned_alloc(alignof(T), sizeof(T));
  if (memory == nullptr) stop("cuctor: error: out of memory");
  return memory;
}

}  // namespace

__attribute__((used)) Anchor anchor{anchor_magic, &anchor, {nullptr}};

ProcessState& ProcessState::attach() {
  with_loader_lock([] {
    if (find() != nullptr) return;
    ProcessState* process = nullptr;
    for_each_binary([&](const dl_phdr_info& binary) {
      if (has_our_note(binary)) process = find_state_in(binary);
      return process != nullptr;
    });
    if (process == nullptr) process = ::new (allocate_shared<ProcessState>()) ProcessState;
    ++process->binaries_;
    anchor.state.store(process);
  });
  return *find();
}

void ProcessState::release() {
  ProcessState* process = find();
  if (process == nullptr) return;
  process->lock();
  if (!is_in_other_binary(reinterpret_cast<Address>(process->handler))) process->handler = nullptr;
  process->unlock();
  with_loader_lock([&] {
    anchor.state.store(nullptr);
    if (--process->binaries_ != 0) return;
    for (Opening* opening : process->openings_) {
      while (opening != nullptr) std::free(std::exchange(opening, opening->next));
    }
    std::free(process);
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

std::size_t ProcessState::count_symbols(Address object) const {
  std::size_t count = 0;
  for (const Member* member = first_member(); member != nullptr; member = member->next)
    count += member->count_symbols(object);
  return count;
}

Opening& ProcessState::opening_of(Address object) {
  Opening*& first = openings_[bucket_of(object)];
  for (Opening* opening = first; opening != nullptr; opening = opening->next) {
    if (opening->object == object && pthread_equal(opening->thread, pthread_self()) != 0)
      return *opening;
  }
  first = ::new (allocate_shared<Opening>()) Opening{object, pthread_self(), 0, false, first};
  return *first;
}

bool ProcessState::is_named(Address object) const {
  const Opening* opening = openings_[bucket_of(object)];
  while (opening != nullptr && opening->object != object) opening = opening->next;
  return opening != nullptr;
}

bool ProcessState::is_open(Address object) const {
  for (const Opening* each = openings_[bucket_of(object)]; each != nullptr; each = each->next) {
    if (each->object == object &&
        (each->is_kept || __atomic_load_n(&each->count, __ATOMIC_ACQUIRE) != 0))
      return true;
  }
  return false;
}

void ProcessState::close(Address object) {
  for (Opening* each = openings_[bucket_of(object)]; each != nullptr; each = each->next) {
    if (each->object == object) each->is_kept = false;
  }
  advance_epoch();
}

}  // namespace cuctor::detail
