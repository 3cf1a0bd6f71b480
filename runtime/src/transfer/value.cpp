#include "transfer/value.h"

#include <cstring>

#include "transfer/compare.h"

namespace cuctor::detail {
namespace {

/// Guarded by the process's lock, as all values are.
std::uint64_t last_block_id = 0;

bool is_same_memory(const Block& a, const Block& b) {
  return a.host == b.host && a.serial == b.serial && a.table == b.table &&
         a.typed.begin == b.typed.begin && a.element.size == b.element.size &&
         a.element.first_row == b.element.first_row;
}

/// Whether the block may be read, given that the containers which lead to it are unchanged.
bool is_still_there(const Block& block, const Byte* shown) {
  if (block.serial != 0 && !is_still_allocated(block.host.begin, block.serial)) return false;
  // An object of a smaller class may have taken its address.
  return !block.is_dynamic || load_word(block.host.begin) == load_word(shown);
}

/// Puts the host's earlier writes back into `fresh`, where its memory shows fetched values instead.
void restore_written(Image& fresh, const Byte* shown, const Image& old, Ranges& changes) {
  for (const Block& block : fresh.blocks) {
    const Block* before = find_same(old, block);
    if (before == nullptr) continue;
    Byte* bytes = fresh.bytes.data() + block.offset;
    std::memcpy(bytes, old.bytes.data() + before->offset, std::min(before->size, block.size));
    // The image has the blocks that the host's containers own now, even if a kernel swapped them.
    for_each_pointer(
        block, shown + block.offset, block.all(), [&](const Field& field, std::size_t offset) {
          const Byte* now = shown + block.offset + offset;
          if (is_container(field.kind) && load_word(now) != load_word(bytes + offset) &&
              (load_word(now) == 0 || fresh.find(load_word(now)) != nullptr)) {
            changes.add({block.host.begin + offset, size_of(field)});
          }
        });
  }
  for (const Range range : changes.list()) {
    fresh.for_each_part(range, [&](const Block& block, Range part) {
      const std::size_t at = block.offset + part.begin;
      std::memcpy(fresh.bytes.data() + at, shown + at, part.size);
    });
  }
}

}  // namespace

void Value::start_unwritten(const Block& root) {
  image_ = std::make_shared<Image>();
  image_->blocks = {root};
  image_->blocks[0].id = ++last_block_id;
  image_->sort();
  image_->bytes = Bytes(image_->size = root.size);
  notes_writes_ = true;
}

bool Value::update() {
  if (image_ == nullptr) return false;
  for (const Block& block : image_->blocks) {
    const Byte* before = shown() + block.offset;
    if (!is_still_there(block, before)) return false;
    found_.clear();
    if (compare(block, block.size, before, bytes_at(block.host.begin), found_)) return false;
    if (found_.is_empty()) continue;
    if (is_frozen_) return false;
    changes.add(found_);
    if (notes_writes_) image_->written.add(found_);
    for (const auto [address, size] : found_.list()) {
      const std::size_t at = block.offset + (address - block.host.begin);
      std::memcpy(image_->bytes.data() + at, pointer_to(address), size);
      if (has_fetched()) std::memcpy(shown_.data() + at, pointer_to(address), size);
    }
  }
  return true;
}

bool Value::walk_again(const WalkRules& rules) {
  auto fresh = std::make_shared<Image>(walk(rules));
  std::size_t kept = 0;
  for (const auto [end, index] : fresh->order) {
    Block& block = fresh->blocks[index];
    const Block* old = image_ != nullptr ? image_->find(block.host.begin) : nullptr;
    const bool is_kept = old != nullptr && is_same_memory(*old, block);
    if (is_kept) {
      block.id = old->id;
      ++kept;
    } else if (block.holder != 0) {
      block.id = ++last_block_id;
    }
  }
  if (fresh->root().id == 0) fresh->blocks[0].id = ++last_block_id;
  const bool has_new_layout =
      image_ == nullptr || kept != image_->blocks.size() || kept != fresh->blocks.size();

  found_.clear();
  if (image_ != nullptr) compare(*image_, shown(), *fresh, found_);
  Bytes now_shown;
  if (has_fetched()) {
    now_shown = Bytes(fresh->size);
    now_shown.fill(0, fresh->bytes.data(), fresh->size);
    restore_written(*fresh, now_shown.data(), *image_, found_);
  }
  if (notes_writes_) {
    fresh->written = image_->written;
    fresh->written.add(found_);
  }
  changes.add(found_);
  image_ = std::move(fresh);
  shown_ = std::move(now_shown);
  is_frozen_ = false;
  return has_new_layout;
}

void Value::show(const Block& block, const Byte* bytes) {
  found_.clear();
  compare(block, block.size, shown() + block.offset, bytes, found_);
  if (found_.is_empty()) return;
  if (!has_fetched()) {
    shown_ = Bytes(image_->size);
    shown_.fill(0, image_->bytes.data(), image_->size);
  }
  for (const auto [address, size] : found_.list()) {
    const std::size_t offset = address - block.host.begin;
    std::memmove(pointer_to(address), bytes + offset, size);
    std::memcpy(shown_.data() + block.offset + offset, bytes + offset, size);
  }
}

void Value::take_as_fetched() {
  for (const Block& block : image_->blocks) {
    if (is_still_there(block, shown() + block.offset)) show(block, bytes_at(block.host.begin));
  }
}

void Value::show_written() {
  if (!has_fetched()) return;
  for (const Block& block : image_->blocks) show(block, image_->bytes.data() + block.offset);
  shown_ = Bytes();
}

}  // namespace cuctor::detail
