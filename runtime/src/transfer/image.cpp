#include "transfer/image.h"

#include <cstring>
#include <new>
#include <tuple>

#include "platform/failure.h"

namespace cuctor::detail {
namespace {

/// Appends the way to the field at `offset` in an element.
void append_field(std::string& path, const Field* table, const Element& element,
                  std::size_t offset) {
  if (element.first_row < 0) return;
  for (const Field* row = table + element.first_row; row->kind != Field::Kind::end; ++row) {
    const std::size_t inside = offset - row->offset;
    if (inside >= size_of(*row)) continue;
    path += row->path;
    if (!has_elements(row->kind)) return;
    if (row->kind == Field::Kind::array) path += format("[%zu]", inside / row->element.size);
    return append_field(path, table, row->element, inside % row->element.size);
  }
}

/// From the pointer that leads to `block`, on to the field at `offset` in it.
std::string describe_step(const Block& block, std::size_t offset, bool is_single) {
  std::string field;
  if (!block.typed.contains(offset)) return field;
  const std::size_t inside = offset - block.typed.begin;
  append_field(field, block.table, block.element, inside % block.element.size);
  if (block.holder == 0) return field;
  if (is_single && field[0] == '.') return field.replace(0, 1, "->");
  return format("[%zu]", inside / block.element.size) + field;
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

template <class Iterator>
void sort_by_merging(Iterator first, Iterator last) {
  const auto by_end = [](Image::Position a, Image::Position b) { return a.end < b.end; };
  if (std::is_sorted(first, last, by_end)) return;
  if (last - first < 1024) return std::stable_sort(first, last, by_end);
  const Iterator middle = first + (last - first) / 2;
  sort_by_merging(first, middle);
  sort_by_merging(middle, last);
  std::inplace_merge(first, middle, last, by_end);
}

}  // namespace

Bytes::Bytes(std::size_t size) : data_(static_cast<Byte*>(std::calloc(size + 1, 1))) {
  if (data_ == nullptr) throw std::bad_alloc();
}

void Bytes::fill(std::size_t offset, const Byte* from, std::size_t size) const {
  for (std::size_t done = 0; done < size; done += page_size) {
    const std::size_t part = std::min(page_size, size - done);
    if (part < page_size || !is_zero(from + done, part))
      std::memcpy(data() + offset + done, from + done, part);
  }
}

bool is_zero(const Byte* bytes, std::size_t size) {
  return size == 0 || (bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

void Image::sort() {
  order.resize(blocks.size());
  for (std::size_t i = 0; i != blocks.size(); ++i) order[i] = {blocks[i].host.end(), i};
  // Most are in order already, so a half that is takes no work.
  sort_by_merging(order.begin(), order.end());
}

std::vector<Image::Position>::const_iterator Image::first_ending_after(Address address) const {
  const auto is_before = [&](Position position) { return position.end <= address; };
  auto first =
      order.begin() + static_cast<std::ptrdiff_t>(recent_ - std::min<std::size_t>(recent_, 2));
  auto last = first + std::min<std::ptrdiff_t>(order.end() - first, 5);
  if (first == last || !is_before(*first) || is_before(last[-1]))
    std::tie(first, last) = std::pair(order.begin(), order.end());
  const auto found = std::partition_point(first, last, is_before);
  recent_ = found - order.begin();
  return found;
}

const Block* Image::find(Address address) const {
  const auto next = first_ending_after(address);
  if (next != order.end() && blocks[next->index].host.contains(address))
    return &blocks[next->index];
  return next != order.begin() && next[-1].end == address ? &blocks[next[-1].index] : nullptr;
}

std::string Image::path_to(const char* name, Address slot) const {
  std::vector<std::string> steps;
  for (const Block* block = find(slot); block != nullptr && steps.size() != blocks.size();) {
    const Block* outer = block->holder != 0 ? find(block->holder) : nullptr;
    bool is_single = block->is_followed && block->typed.size == block->element.size;
    if (outer != nullptr) {
      for_each_pointer(*outer, bytes.data() + outer->offset, {block->holder - outer->host.begin, 1},
                       [&](const Field& field, std::size_t) {
                         is_single |= field.kind == Field::Kind::unique ||
                                      field.kind == Field::Kind::chain ||
                                      field.kind == Field::Kind::link;
                       });
    }
    steps.push_back(describe_step(*block, slot - block->host.begin, is_single));
    slot = block->holder;
    block = outer;
  }
  std::reverse(steps.begin(), steps.end());
  return format("%s%s", name, join_briefly(steps).c_str());
}

}  // namespace cuctor::detail
