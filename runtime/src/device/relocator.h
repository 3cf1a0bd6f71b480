// Gives the pointers in an object their values on the other side.
#pragma once

#include "device/context.h"
#include "device/other_files.h"

namespace cuctor::detail {

/// Serves one transfer of one replica. The context must be current.
class Relocator {
 public:
  /// The pointers are those of `image`, and may lead into the images of `turns`.
  Relocator(const Task& task, Replica& replica, const Image& image,
            const std::vector<Turn>* turns = nullptr)
      : task_(task), replica_(replica), context_(replica.context), image_(image), turns_(turns) {}

  /// Changes the field at `bytes` from its host value to its device value, unless there is none.
  Obstacle to_device(const Field& field, Byte* bytes);

  /// The same for a data pointer, if it leads into the block that the last one did.
  bool relocate_like_last(Byte* bytes) const {
    const Address target = load_word(bytes);
    if (!recent_.contains(target)) return false;
    store_word(bytes, target + recent_distance_);
    return true;
  }

  /// The Failure for the field at the host address `slot`, whose first word is `target`.
  Failure failure(Obstacle obstacle, const Field& field, Address slot, Address target) const;

  /// The device's value for the host's `function` or `vtable` pointer, if this module has that
  /// code.
  std::optional<Address> find_function(Address function);
  std::optional<Address> find_vtable(Address vtable);

 private:
  Obstacle relocate(const Field& field, Address target, Address& device);
  Obstacle relocate_data(const Field& field, Address target, Address& device);
  Obstacle relocate_into_block(const Field& field, Address target, Address& device);
  Obstacle relocate_into_variable(const Field& field, Address target, Address& device);
  Obstacle relocate_into_cuda_memory(Address target, Address& device);
  Obstacle relocate_into_read_only_data(const Field& field, Address target, Address& device);
  Address address_in(const Registry::Variable& variable, Address target);
  bool may_be_end(const Field& field, const Registry::Variable& ending,
                  const std::optional<Registry::Variable>& next) const;
  bool also_points_into(Range variable) const;

  const Task& task_;
  Replica& replica_;
  Context& context_;
  const Image& image_;
  const std::vector<Turn>* turns_;
  OtherFiles other_files_{replica_.context.registry, replica_.record, image_};
  /// The block that the last pointer led into, but for its first byte, and how far its copy is.
  Range recent_{};
  Address recent_distance_ = 0;
};

}  // namespace cuctor::detail
