#include "device/staging.h"

#include "platform/failure.h"
#include "transfer/containers.h"

namespace cuctor::detail {
namespace {

using v1::Field;

/// Calls `visit` with each pointer to data in the element at `start`, those of containers included.
template <class Visit>
void for_each_pointer(const Field* table, int row, unsigned char* start, Visit visit) {
  if (table == nullptr || row == v1::plain) return;
  for (const Field* field = table + row; field->kind != Field::Kind::end; ++field) {
    unsigned char* at = start + field->offset;
    if (field->kind == Field::Kind::array) {
      for (std::size_t i = 0; i != field->count; ++i) {
        for_each_pointer(table, field->element.first_row, at + i * field->element.size, visit);
      }
    } else if (field->kind != Field::Kind::function) {
      for_each_container_word(field->kind, [&](std::size_t word) { visit(at + word * word_size); });
    }
  }
}

}  // namespace

void move_object(const v1::Description& object, std::vector<unsigned char>& bytes, Address from,
                 Address to) {
  for_each_pointer(object.fields, 0, bytes.data(), [&](unsigned char* pointer) {
    const Address target = load_word(pointer);
    if (Range{from, object.size}.reaches(target)) store_word(pointer, to + (target - from));
  });
}

void check_movable(const v1::Description& object, std::vector<unsigned char> bytes,
                   Address staging) {
  for_each_pointer(object.fields, 0, bytes.data(),
                   [](unsigned char* pointer) { store_word(pointer, 0); });
  for (std::size_t offset = 0; offset + word_size <= bytes.size(); ++offset) {
    if (!Range{staging, object.size}.reaches(load_word(&bytes[offset]))) continue;
    throw make_failure(
        object.place, cudaErrorInvalidDevicePointer, "initialize",
        format("its constructor ran at a staging address, and kept that address at offset %zu, "
               "which is not a pointer field",
               offset),
        "keep the address in a pointer, or make the object __device__, to be constructed in place");
  }
}

}  // namespace cuctor::detail
