#include "device/staging.h"

#include "platform/failure.h"
#include "transfer/block.h"

namespace cuctor::detail {
namespace {

template <class Visit>
void for_each_address(const Description& object, std::vector<Byte>& bytes, Visit visit) {
  for_each_pointer(Block::of(object, 0), bytes.data(), {0, object.size},
                   [&](const Field& field, std::size_t at) {
                     for_each_address_in(field,
                                         [&](std::size_t word) { visit(&bytes[at + word]); });
                   });
}

}  // namespace

void move_object(const Description& object, std::vector<Byte>& bytes, Address from, Address to) {
  for_each_address(object, bytes, [&](Byte* pointer) {
    const Address target = load_word(pointer);
    if (Range{from, object.size}.reaches(target)) store_word(pointer, to + (target - from));
  });
}

void check_movable(const Description& object, std::vector<Byte> bytes, Address staging) {
  for_each_address(object, bytes, [](Byte* pointer) { store_word(pointer, 0); });
  for (std::size_t offset = 0; offset + word_size <= bytes.size(); ++offset) {
    if (!Range{staging, object.size}.reaches(load_word(&bytes[offset]))) continue;
    throw Task{object.place, "initialize"}.failure(
        cudaErrorInvalidDevicePointer,
        format("its constructor ran at a staging address, and kept that address at offset %zu, "
               "which is not a pointer field",
               offset),
        "keep the address in a pointer, or make the object __device__, to be constructed in place");
  }
}

}  // namespace cuctor::detail
