#include "device/send.h"

#include <cstring>

#include "device/placement.h"
#include "device/relocator.h"
#include "transfer/compare.h"
#include "transfer/hidden_addresses.h"

namespace cuctor::detail {
namespace {

/// From this size, a block with no pointers is not packed with others, and goes straight from the
/// image.
constexpr std::size_t direct_size = std::size_t{64} << 10;
/// A first upload is packed and sent in portions of this size, which stay in the cache.
constexpr std::size_t portion_size = std::size_t{1} << 20;

cudaError_t upload(const Description& object, const Byte* from, cudaStream_t stream) {
  if (object.upload == nullptr)
    return real::copy_to_symbol(object.storage, from, object.size, 0, cudaMemcpyHostToDevice,
                                stream);
  is_uploading = true;
  const cudaError_t error = object.upload(from, stream);
  is_uploading = false;
  return error;
}

class Transfer {
 public:
  /// `bytes` are laid out as those of `image`.
  Transfer(Replica& replica, const std::shared_ptr<const Image>& image, const Byte* bytes,
           const std::vector<Turn>* turns = nullptr, bool is_captured = false)
      : replica_(replica),
        context_(replica.context),
        task_{replica.record.object.place, "upload"},
        image_(image),
        bytes_(bytes),
        is_captured_(is_captured),
        relocator_(task_, replica, *image, turns) {}

  /// With `may_bridge`, the device is known to hold `bytes` between the ranges already.
  void run(const Ranges& ranges, bool may_bridge, const Stream& stream) {
    const bool is_first = replica_.sent == nullptr && !replica_.record.object.on_device;
    const bool is_new_image = replica_.sent != image_;
    // What comes before the context's first use is waited for, and needs no event.
    const bool has_order = stream.id != Stream::own_id || !replica_.users.stretches.empty();
    // No kernel reads the object until all of it has arrived, so a failure may come in the middle.
    if (is_first && !has_order && !is_captured_) portions_to_ = stream.handle;
    if (is_new_image) {
      place(task_, replica_, image_);
      add_missing_blocks();
    }
    add_ranges(ranges, may_bridge);
    if (is_captured_) return capture(stream);

    const bool has_work = !pieces_.empty() || is_new_image;
    if (has_order && has_work) context_.order.begin_change(task_, replica_.users, stream);
    copy(stream.handle);
    if (has_order && has_work) context_.order.end_change(task_, replica_.users, stream);

    for (const Block* block : missing_) replica_.placement_of(*block)->is_sent = true;
    if (is_new_image) replica_.sent = image_;
    replica_.state = Replica::State::ready;
    ProcessState::get().advance_epoch();
    if (size_ != 0)
      log(task_.place, is_first ? "uploaded" : "sent", size_, &context_.identity().id);
  }

 private:
  struct Piece {
    Range to;
    /// Null if it is in `buffer_`, at `offset`.
    const Byte* from;
    std::size_t offset;
    bool is_whole_symbol;
  };

  /// An init kernel has given a device-built object all of its own bytes.
  bool has(const Block& block) const {
    return (block.holder == 0 && replica_.record.object.on_device) || replica_.has(block);
  }

  void add_missing_blocks() {
    if (replica_.sent == nullptr) missing_.reserve(image_->blocks.size() - 1);
    const Byte* last_memory = nullptr;
    for (const auto [end, index] : image_->order) {
      const Block& block = image_->blocks[index];
      const Replica::Placement* placement = replica_.placement_of(block);
      if (placement != nullptr ? placement->is_sent : has(block)) {
        last_memory = nullptr;
        continue;
      }
      const Byte* memory = placement != nullptr ? placement->memory.get() : nullptr;
      add_block(block, memory != nullptr && memory == last_memory);
      if (memory != nullptr) missing_.push_back(&block);
      if (block.size != 0) last_memory = memory;
    }
  }

  void add_block(const Block& block, bool may_join_last) {
    const bool is_cut = portions_to_ && block.size > portion_size && block.holder != 0 &&
                        block.typed == block.all() && has_pointers(block.table, block.element);
    const std::size_t step =
        is_cut ? (portion_size / block.element.size + 1) * block.element.size : block.size;
    for (std::size_t at = 0; at < block.size; at += step) {
      if (portions_to_ && buffer_.size() >= portion_size) copy(*portions_to_);
      add_piece(block, {at, std::min(step, block.size - at)}, nullptr,
                may_join_last && !pieces_.empty());
    }
  }

  void add_ranges(const Ranges& ranges, bool may_bridge) {
    const Block* open_block = nullptr;
    Range open{};
    const auto flush = [&] {
      if (open_block != nullptr && has(*open_block)) add_piece(*open_block, open, &ranges, false);
    };
    for (const Range range : ranges.list()) {
      image_->for_each_part(range, [&](const Block& block, Range part) {
        if (may_bridge && &block == open_block && part.begin - open.end() < bridged_gap) {
          open.size = part.end() - open.begin;
        } else {
          flush();
          open_block = &block;
          open = part;
        }
      });
    }
    flush();
  }

  /// A pointer outside `changed` is only passed on the way, and may be one that dangles unused.
  void add_piece(const Block& block, Range part, const Ranges* changed, bool may_join_last) {
    if (part.size == 0) return;
    const Byte* source = bytes_ + block.offset;
    if (block.is_followed || replica_.record.object.may_hide_addresses)
      check_for_addresses(block, source, part);
    const Range to{replica_.address_of(block) + part.begin, part.size};
    const bool is_whole_symbol = block.holder == 0 && changed == nullptr;
    const bool is_alone = part.size >= direct_size || changed != nullptr;
    if (is_alone && !is_captured_ && !has_pointers(block.table, block.element)) {
      return pieces_.push_back({to, source + part.begin, 0, is_whole_symbol});
    }
    if (may_join_last && pieces_.back().from == nullptr &&
        to.begin - pieces_.back().to.end() < bridged_gap) {
      Piece& last = pieces_.back();
      buffer_.resize(last.offset + (to.begin - last.to.begin));
      last.to.size = to.end() - last.to.begin;
    } else {
      pieces_.push_back({to, nullptr, buffer_.size(), is_whole_symbol});
    }
    const std::size_t start = buffer_.size();
    buffer_.insert(buffer_.end(), source + part.begin, source + part.end());

    Byte* packed = &buffer_[start];
    for_each_pointer(block, source, part, [&](const Field& field, std::size_t offset) {
      const bool is_whole_pointer = field.kind == Field::Kind::pointer && offset >= part.begin &&
                                    offset + word_size <= part.end();
      if (!is_whole_pointer || !relocator_.relocate_like_last(packed + (offset - part.begin)))
        relocate(block, field, offset, part, packed, changed);
    });
  }

  /// `packed` holds `part` of the block.
  [[gnu::noinline]] void relocate(const Block& block, const Field& field, std::size_t offset,
                                  Range part, Byte* packed, const Ranges* changed) {
    const Byte* source = bytes_ + block.offset + offset;
    const Range slot{block.host.begin + offset, size_of(field)};
    const Range inside{offset - part.begin, slot.size};
    Obstacle obstacle = Obstacle::none;
    if (inside.begin < part.size && inside.end() <= part.size) {
      obstacle = relocator_.to_device(field, packed + inside.begin);
    } else {
      // A symbol call may take part of a pointer.
      std::vector<Byte> whole(source, source + slot.size);
      obstacle = relocator_.to_device(field, whole.data());
      const std::size_t begin = std::max(offset, part.begin);
      std::memcpy(packed + (begin - part.begin), &whole[begin - offset],
                  std::min(offset + slot.size, part.end()) - begin);
    }
    if (obstacle != Obstacle::none && (changed == nullptr || changed->overlaps(slot)))
      throw relocator_.failure(obstacle, field, slot.begin, load_word(source));
  }

  void check_for_addresses(const Block& block, const Byte* source, Range part) const {
    const auto offset =
        find_hidden_address(block, source, part, replica_.record.object.may_hide_addresses);
    if (!offset) return;
    const char* advice = "keep the address in a member of pointer type";
    if (block.is_followed)
      advice = "point to the whole of that allocation, with a pointer of its own type";
    if (replica_.record.is_adopted)
      advice = "store the pointer in the file that defines the variable";
    throw task_.failure(
        cudaErrorInvalidDevicePointer,
        format("'%s' holds a host address that is not known to be a pointer, at byte %zu of %s",
               image_->path_to(task_.place.name, block.host.begin + *offset).c_str(), *offset,
               block.holder == 0 ? "the object" : "its allocation"),
        advice);
  }

  /// CUDA has read pageable memory by the time that a copy returns.
  void copy(cudaStream_t stream) {
    for (const auto& [to, direct, offset, is_whole_symbol] : pieces_) {
      const Byte* from = direct != nullptr ? direct : &buffer_[offset];
      if (direct != nullptr && to.size >= direct_size && is_zero(from, to.size)) {
        task_.check(cudaMemsetAsync(pointer_to(to.begin), 0, to.size, stream), "cudaMemsetAsync");
      } else if (is_whole_symbol) {
        task_.check(upload(replica_.record.object, from, stream), "cudaMemcpyToSymbolAsync");
      } else {
        task_.check(Driver::get()->copy_to_device(to.begin, from, to.size, stream),
                    "cuMemcpyHtoDAsync");
      }
      size_ += to.size;
    }
    pieces_.clear();
    buffer_.clear();
  }

  /// The graph reads the buffer, and writes the blocks, whenever it is launched.
  void capture(const Stream& stream) {
    auto& kept = context_.kept;
    for (const Replica::Placement& placement : replica_.placements) {
      if (kept.empty() || kept.back() != placement.memory) kept.push_back(placement.memory);
    }
    const auto lasting = std::make_shared<std::vector<Byte>>(std::move(buffer_));
    kept.push_back(lasting);
    for (const Piece& piece : pieces_) {
      task_.check(Driver::get()->copy_to_device(piece.to.begin, lasting->data() + piece.offset,
                                                piece.to.size, stream.handle),
                  "cuMemcpyHtoDAsync");
    }
    log(task_.place, "captured", lasting->size(), &context_.identity().id);
  }

  Replica& replica_;
  Context& context_;
  const Task task_;
  const std::shared_ptr<const Image>& image_;
  const Byte* bytes_;
  bool is_captured_;
  Relocator relocator_;
  std::vector<Piece> pieces_;
  std::vector<Byte> buffer_;
  std::vector<const Block*> missing_;
  std::optional<cudaStream_t> portions_to_;
  std::size_t size_ = 0;
};

/// What a replica lacks of `image`, where one of the two is at an init kernel's turn.
Ranges find_ranges_between_turns(const Replica& replica, const Image& image) {
  Ranges ranges = replica.pending;
  if (replica.is_newly_built) ranges.add(image.written);
  if (replica.sent != nullptr && replica.sent.get() != &image)
    compare(*replica.sent, replica.sent->bytes.data(), image, ranges);
  return ranges;
}

void finish_update(Replica& replica, const Stream& stream) {
  replica.pending.clear();
  replica.is_at_turn = replica.is_newly_built = false;
  drop_others(replica, *replica.sent);
  replica.placed = replica.sent;
  replica.context.resources.free_dropped({replica.record.object.place, "upload"}, stream.handle);
}

}  // namespace

void send_present_value(Replica& replica, const Stream& stream) {
  const Record& record = replica.record;
  const std::shared_ptr<const Image> image = record.value.image();
  const bool is_shown = record.shown == &replica && !replica.is_at_turn;
  const bool may_bridge =
      !record.is_exposed && (is_shown ? !replica.is_ahead : !replica.has_diverged);
  Transfer transfer(replica, image, is_shown ? record.value.shown() : image->bytes.data());
  if (replica.is_at_turn) {
    transfer.run(find_ranges_between_turns(replica, *image), may_bridge, stream);
  } else {
    transfer.run(replica.pending, may_bridge, stream);
  }
  finish_update(replica, stream);
}

void send_turns(Context& context, const std::vector<Turn>& turns, const Stream& stream) {
  for (const auto& [record, image] : turns) {
    Replica* replica = context.replica_of(*record);
    if (replica == nullptr || (record->object.on_device && replica->state != Replica::State::ready))
      continue;
    Transfer(*replica, image, image->bytes.data(), &turns)
        .run(find_ranges_between_turns(*replica, *image), false, stream);
    replica->is_at_turn = true;
  }
}

void send_shown_value(Replica& replica, Range part, const Stream& stream, bool is_captured) {
  Record& record = replica.record;
  const std::shared_ptr<const Image> image = record.value.image();
  const bool is_whole = part.size == record.host.size;
  // Where memory has moved, the pointers to it must go with it.
  const bool takes_pending = is_whole || !record.object.is_manual || replica.sent != image;
  Ranges ranges = takes_pending ? replica.pending : Ranges();
  if (record.object.on_device && !record.value.has_fetched()) {
    // The host's object has never had the vtable pointers that its constructor stored.
    for_each_field(image->root(), record.value.shown(), part,
                   [&](const Field& field, std::size_t offset) {
                     if (field.kind != Field::Kind::vtable)
                       ranges.add({record.host.begin + offset, size_of(field)});
                   });
  } else {
    ranges.add({record.host.begin + part.begin, part.size});
  }
  for (std::size_t i = 1; is_whole && i != image->blocks.size(); ++i)
    ranges.add(image->blocks[i].host);

  Transfer(replica, image, record.value.shown(), nullptr, is_captured).run(ranges, false, stream);
  if (is_captured) return;
  if (is_whole) {
    replica.has_diverged |= record.value.has_fetched();
    replica.is_ahead = false;
    record.shown = &replica;
  } else if (record.shown != &replica && record.value.has_fetched()) {
    replica.note_write();
  }
  if (takes_pending) finish_update(replica, stream);
}

}  // namespace cuctor::detail
