#include "device/other_files.h"

#include <iterator>

namespace cuctor::detail {

const Field* OtherFiles::table_of(const Field& field) {
  if (tables_.empty()) {
    for (const Block& block : image_.blocks) tables_.insert(block.table);
  }
  return *std::prev(tables_.upper_bound(&field));
}

Registry::Owner OtherFiles::owner_of(Address address) const {
  const auto variable = registry_.variable_holding(address, record_.module);
  if (!variable) return registry_.find_owner(address, &record_);
  Record* record = variable->record;
  if (record == nullptr || record->value.image() == nullptr) return {};
  return {record, &record->value.image()->root()};
}

Obstacle OtherFiles::check(const Field& pointer, Address target) {
  if (pointer.element.first_row == plain) return Obstacle::none;
  const Record* owner = owner_of(target).record;
  if (owner == nullptr || owner->unit == record_.unit) return Obstacle::none;
  const Field* table = table_of(pointer);
  for (std::vector<Pointee> left{{target, pointer.element}}; !left.empty();) {
    const Pointee pointee = left.back();
    left.pop_back();
    if (const Obstacle found = check_one(table, pointee, left); found != Obstacle::none) {
      checked_.clear();
      return found;
    }
  }
  return Obstacle::none;
}

Obstacle OtherFiles::check_one(const Field* table, const Pointee& pointee,
                               std::vector<Pointee>& further) {
  const Element& element = pointee.element;
  const Registry::Owner owner = owner_of(pointee.address);
  if (owner.record == nullptr || owner.record->unit == record_.unit) return Obstacle::none;
  const Block& block = *owner.block;
  const std::size_t offset = pointee.address - block.host.begin;
  if (offset >= block.size || element.size > block.size - offset) return Obstacle::none;
  const bool is_other_module = owner.record->module != record_.module;
  // Only the device has the bytes of such an object, and its pointers to data are the device's.
  const bool is_on_device = owner.record->object.on_device;
  const Byte* bytes = owner.record->value.image()->bytes.data() + block.offset;
  const auto is_relocated = [&](std::size_t slot) {
    bool is_found = is_on_device;
    for_each_pointer(block, bytes, {slot, word_size},
                     [&](const Field&, std::size_t) { is_found = true; });
    return is_found;
  };
  if (element.first_row == dynamic) {
    if (is_other_module) return Obstacle::code_of_other_module;
    return is_relocated(offset) ? Obstacle::none : Obstacle::member_left_to_host;
  }

  // A pointer may be moved along its array.
  const bool is_array = block.typed.size % element.size == 0 && block.typed.contains(offset) &&
                        (offset - block.typed.begin) % element.size == 0 &&
                        block.element.size == element.size;
  const Range elements = is_array ? block.typed : Range{offset, element.size};
  if (!checked_.emplace(block.host.begin + elements.begin, table + element.first_row).second)
    return Obstacle::none;
  Obstacle obstacle = Obstacle::none;
  for_each_pointer({block.host, elements, block.size, table, element}, bytes, elements,
                   [&](const Field& field, std::size_t slot) {
                     const Address target = load_word(bytes + slot);
                     const bool is_code =
                         field.kind == Field::Kind::vtable || field.kind == Field::Kind::function;
                     if (is_code && is_other_module && (target != 0 || is_on_device))
                       obstacle = Obstacle::code_of_other_module;
                     if (target == 0 || obstacle != Obstacle::none) return;
                     // An address that CUDA gave out is the same on both sides.
                     if (!is_relocated(slot) && !find_cuda_allocation(target))
                       obstacle = Obstacle::member_left_to_host;
                     if (!is_code && field.element.first_row != plain)
                       further.push_back({target, field.element});
                   });
  return obstacle;
}

}  // namespace cuctor::detail
