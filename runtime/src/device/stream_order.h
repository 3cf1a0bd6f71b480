// Orders the transfers of an object among the launches that may use it, in one context.
//
// An event after each launch would cost a tenth of the launch. So a launch only joins its stream's
// open stretch of work, and a stretch gets the event that ends it when something must wait for it,
// or just before its stream can no longer be asked: when that is destroyed, or starts a capture.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "device/resources.h"

namespace cuctor::detail {

struct Stream {
  enum class Kind : unsigned char {
    lasting,     ///< The legacy stream, the runtime's own, or one whose destruction will be seen.
    per_thread,  ///< Its handle means this stream only to `thread`.
    unknown,     ///< Its handle may become invalid at any time.
    green,       ///< Of a green context, in which this context's events cannot be recorded.
  };

  cudaStream_t handle;
  /// Never used again. 0 stands for any stream at all.
  unsigned long long id;
  Kind kind;
  std::uint64_t thread = 0;
  /// Whether the program has created no other stream.
  bool is_alone = false;

  /// Beyond the ids that the driver gives. Legacy streams have those just below it.
  static constexpr unsigned long long own_id = ~0ULL - 1;

  static constexpr Stream any() { return {nullptr, 0, Kind::unknown}; }
};

/// Unlike a std::thread::id, never used again.
std::uint64_t this_thread_serial();

struct Stretch {
  Stream stream;
  /// Null while the stretch is open.
  Event end;
};

/// The work that may be using an object.
struct Users {
  /// The last of each stream.
  std::vector<std::shared_ptr<Stretch>> stretches;
  /// After the last change, for which all of those streams have waited.
  Event change;
  /// Whether the last change has no event yet, as the first of the stretches holds it.
  bool is_change_unmarked = false;
  std::uint64_t changes = 0;
  std::uint64_t joins = 0;
};

/// The context must be current.
class StreamOrder {
 public:
  /// `on_close` runs before a stretch is closed, since launches that would have joined it unseen
  /// must now be seen.
  StreamOrder(CUcontext context, Resources& resources, void (*on_close)())
      : context_(context), resources_(resources), on_close_(on_close) {}

  /// For a launch in `stream`: has it wait for the last change, and makes it one of the users.
  void join(const Task& task, Users& users, const Stream& stream);

  /// Put these around the copies of a change. They run after all users, and later users after them.
  void begin_change(const Task& task, Users& users, const Stream& stream);
  void end_change(const Task& task, Users& users, const Stream& stream);

  /// Events that come after all the users, but for those in the stream with the id `except`.
  std::vector<Event> find_ends(const Task& task, const Users& users,
                               unsigned long long except = ~0ULL);

  /// Before a kernel's first launch in a stream, closes the work ahead of it, so that what waits
  /// for that work does not wait for this kernel too.
  void before_launch(const Task& task, const void* kernel, const Stream& stream);

  void before_capture(const Task& task);
  void before_destruction(const Task& task, unsigned long long stream_id);

  void clear() { lanes_.clear(); }

 private:
  struct Lane {
    std::shared_ptr<Stretch> last;
    std::unordered_set<const void*> kernels;
  };

  Lane& lane_of(const Stream& stream);
  bool try_to_close(const Task& task, Stretch& stretch, bool is_at_hand = false);
  void drop_finished(Users& users);

  CUcontext context_;
  Resources& resources_;
  void (*on_close_)();
  std::unordered_map<unsigned long long, Lane> lanes_;
};

}  // namespace cuctor::detail
