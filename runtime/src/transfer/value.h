// What the host has written to an object, and what its memory now shows.
//
// The two differ once a context's kernels have written the object and the host has fetched that.
// Every context gets what the host wrote, which the image holds. The host's next writes are found
// by comparing its memory with what that was last seen to show.
#pragma once

#include <memory>

#include "transfer/walk.h"

namespace cuctor::detail {

class Value {
 public:
  /// Null until the first `update`.
  const std::shared_ptr<Image>& image() const { return image_; }

  /// For a device-built object, which has no value until the host fetches one.
  void start_unwritten(const Block& root);

  /// What the host's memory holds, laid out as the image's bytes.
  const Byte* shown() const { return has_fetched() ? shown_.data() : image_->bytes.data(); }
  bool has_fetched() const { return shown_.data() != nullptr; }

  /// Takes in the host's writes to scalars. Returns false if the value must be walked again,
  /// because it has never been, or a pointer has changed, or it has changed and its image is
  /// frozen.
  bool update();

  /// Makes a new image, in which blocks that have not moved keep their ids. Returns whether any
  /// block has come or gone.
  bool walk_again(const WalkRules& rules);

  /// The addresses that `update` and `walk_again` have found written. The caller clears them.
  Ranges changes;

  /// The image, which will not change from now on.
  std::shared_ptr<const Image> freeze() {
    is_frozen_ = true;
    return image_;
  }

  /// Gives the fields of a block the values in `bytes`, in the host's memory. Stores only what
  /// differs.
  void show(const Block& block, const Byte* bytes);

  /// For what has been fetched into the same memory by way of another Value.
  void take_as_fetched();

  /// Takes back all that was fetched.
  void show_written();

 private:
  std::shared_ptr<Image> image_;
  Bytes shown_;
  Ranges found_;
  bool is_frozen_ = false;
  bool notes_writes_ = false;
};

}  // namespace cuctor::detail
