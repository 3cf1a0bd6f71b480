// What is needed of the linkers' interface for plug-ins, which is <plugin-api.h> of binutils.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace cuctor::link {

enum Status : int { success = 0, failure = 3 };
enum Tag : int {
  end_tag = 0,
  output_tag = 3,
  claim_file_tag = 5,
  all_symbols_read_tag = 6,
  add_symbols_tag = 8,
  add_input_file_tag = 10,
  message_tag = 11,
};
enum Output : int { relocatable, executable, shared_library };
constexpr int error_level = 2;

struct InputFile {
  const char* name;
  int descriptor;
  off_t offset;
  off_t size;
  void* handle;
};

/// What the linker is told of a file that the plug-in has claimed.
struct ClaimedSymbol {
  enum Kind : int { defined, weakly_defined, undefined, weakly_undefined };

  const char* name = nullptr;
  const char* version = nullptr;
  Kind kind = defined;
  int visibility = 0;
  std::uint64_t size = 0;
  const char* group = nullptr;
  int resolution = 0;
};

struct Offer {
  Tag tag;
  union {
    int value;
    Status (*on_claim_file)(Status (*)(const InputFile*, int*));
    Status (*on_all_symbols_read)(Status (*)());
    Status (*add_symbols)(void* handle, int count, const ClaimedSymbol*);
    Status (*add_input_file)(const char*);
    Status (*message)(int level, const char* format, ...);
  };
};

}  // namespace cuctor::link
