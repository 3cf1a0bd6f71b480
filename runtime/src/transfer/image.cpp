#include "transfer/image.h"

#include <iterator>

#include "platform/failure.h"

namespace cuctor::detail {
namespace {

using v1::Field;

/// Appends the way to the field at `offset` in the element whose rows start at `row`.
const Field& append_field(std::string& path, const Field* table, int row, std::size_t offset) {
  const Field* field = table + row;
  for (; field->kind != Field::Kind::end; ++field) {
    const std::size_t inside = offset - field->offset;
    if (field->kind != Field::Kind::array) {
      if (inside == 0) break;
    } else if (inside < field->count * field->element.size) {
      path += format("%s[%zu]", field->path, inside / field->element.size);
      return append_field(path, table, field->element.first_row, inside % field->element.size);
    }
  }
  path += field->path;
  return *field;
}

/// A linked list can make a path of a million steps.
std::string join_briefly(const std::vector<std::string>& steps) {
  constexpr std::size_t kept = 5;
  const std::size_t skipped = steps.size() > 3 * kept ? steps.size() - 2 * kept : 0;
  std::string text;
  for (std::size_t i = 0; i != steps.size(); ++i) {
    if (i == kept && skipped != 0) {
      text += format(" (%zu more steps) ", skipped);
      i += skipped;
    }
    text += steps[i];
  }
  return text;
}

}  // namespace

void Image::move_heap(Address address) {
  for (const std::size_t slot : heap_pointers) {
    store_word(&bytes[slot], load_word(&bytes[slot]) + (address - heap_address_));
  }
  heap_address_ = address;
}

bool Image::blocks_are_current() const {
  // Owners come first, so the search ends before it would read a block that has been freed.
  return std::all_of(blocks.begin(), blocks.end(),
                     [](const Block& block) { return load_word(block.owner) == block.host.begin; });
}

std::size_t Image::root_at(std::size_t slot) const {
  const auto root = std::find_if(roots.begin(), roots.end(), [&](const Root& other) {
    return other.start && Range{*other.start, other.object->size}.contains(slot);
  });
  return root - roots.begin();
}

Image::Path Image::path_to(std::size_t slot) const {
  // Climb from the slot to its root, noting the offset of the pointer at each level.
  std::vector<std::size_t> offsets;
  auto root = roots.begin() + static_cast<std::ptrdiff_t>(root_at(slot));
  if (root != roots.end()) {
    offsets.push_back(slot - root->start.value_or(0));
  } else {
    auto block = std::find_if(blocks.begin(), blocks.end(), [&](const Block& other) {
      return Range{heap_start + other.offset, other.host.size}.contains(slot);
    });
    offsets.push_back(slot - heap_start - block->offset);
    Address owner = block->owner;
    while (block != blocks.begin()) {
      if (!(--block)->host.contains(owner)) continue;
      offsets.push_back(owner - block->host.begin);
      owner = block->owner;
    }
    root = std::find_if(roots.begin(), roots.end(), [&](const Root& other) {
      return Range{address_of(other.object->storage), other.object->size}.contains(owner);
    });
    offsets.push_back(owner - address_of(root->object->storage));
  }

  const Field* table = root->object->fields;
  std::vector<std::string> steps{root->object->place.name};
  const Field* field = &append_field(steps.back(), table, 0, offsets.back());
  for (auto offset = std::next(offsets.rbegin()); offset != offsets.rend(); ++offset) {
    const v1::Element element = field->element;
    const bool is_single = field->kind == Field::Kind::unique;
    std::string step = is_single ? "" : format("[%zu]", *offset / element.size);
    field = &append_field(step, table, element.first_row, *offset % element.size);
    if (is_single && step[0] == '.') {
      step.replace(0, 1, "->");
    } else if (is_single) {
      step.insert(0, "[0]");
    }
    steps.push_back(std::move(step));
  }
  return {root->object, join_briefly(steps)};
}

}  // namespace cuctor::detail
