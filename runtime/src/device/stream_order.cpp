#include "device/stream_order.h"

#include <algorithm>
#include <atomic>

namespace cuctor::detail {
namespace {

/// A program may use any number of streams, so lists of them are pruned when they grow by this
/// many.
constexpr std::size_t pruning_step = 64;

/// An event after a change costs a twentieth of the step. After so many changes, a program that has
/// only one stream does without, until it has another.
constexpr std::uint64_t steady_changes = 16;

bool can_be_named(const Stream& stream) {
  return stream.kind == Stream::Kind::lasting ||
         (stream.kind == Stream::Kind::per_thread && stream.thread == this_thread_serial());
}

}  // namespace

std::uint64_t this_thread_serial() {
  static std::atomic<std::uint64_t> last{0};
  thread_local std::uint64_t serial = 0;
  if (serial == 0) serial = ++last;
  return serial;
}

StreamOrder::Lane& StreamOrder::lane_of(const Stream& stream) {
  const auto [lane, is_new] = lanes_.try_emplace(stream.id);
  if (is_new && lanes_.size() % pruning_step == 0) {
    for (auto other = lanes_.begin(); other != lanes_.end();) {
      const std::shared_ptr<Stretch>& last = other->second.last;
      const bool is_kept =
          other == lane || (last != nullptr && last->stream.kind == Stream::Kind::lasting);
      other = is_kept ? std::next(other) : lanes_.erase(other);
    }
  }
  return lane->second;
}

void StreamOrder::join(const Task& task, Users& users, const Stream& stream) {
  ++users.joins;
  auto& stretches = users.stretches;
  const auto own = std::find_if(stretches.begin(), stretches.end(), [&](const auto& stretch) {
    return stretch->stream.id == stream.id;
  });
  if (own != stretches.end() && (*own)->end == nullptr) return;

  std::shared_ptr<Stretch>& last = lane_of(stream).last;
  if (last == nullptr || last->end != nullptr)
    last = std::make_shared<Stretch>(Stretch{stream, nullptr});
  if (own != stretches.end()) {
    *own = last;
    return;
  }
  if (users.is_change_unmarked && stream.id != 0) {
    Users changer;
    changer.stretches = {stretches.front()};
    const std::vector<Event> ends = find_ends(task, changer);
    users.change = ends.empty() ? nullptr : ends.front();
    users.is_change_unmarked = false;
  }
  if (users.change != nullptr && stream.id != 0) {
    task.check(Driver::get()->wait_for_event(stream.handle, users.change.get(), 0),
               "cuStreamWaitEvent");
  }
  if (stretches.size() % pruning_step == pruning_step - 1) drop_finished(users);
  stretches.push_back(last);
}

void StreamOrder::drop_finished(Users& users) {
  const RelaxedCapture relaxed;
  if (relaxed.error() != cudaSuccess) return;
  bool has_unnamed = false;
  const auto can_go = [&](const std::shared_ptr<Stretch>& stretch) {
    if (stretch->end != nullptr)
      return Driver::get()->query_event(stretch->end.get()) == CUDA_SUCCESS;
    const bool is_unnamed = stretch->stream.kind != Stream::Kind::lasting;
    has_unnamed |= is_unnamed;
    return is_unnamed;
  };
  auto& stretches = users.stretches;
  stretches.erase(std::remove_if(stretches.begin(), stretches.end(), can_go), stretches.end());
  if (has_unnamed) stretches.push_back(std::make_shared<Stretch>(Stretch{Stream::any(), nullptr}));
}

bool StreamOrder::try_to_close(const Task& task, Stretch& stretch, bool is_at_hand) {
  if (stretch.end != nullptr) return true;
  const Stream& stream = stretch.stream;
  if (is_at_hand ? stream.kind == Stream::Kind::green : !can_be_named(stream)) return false;
  // The legacy stream gives an error here while a stream that waits for it is capturing.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = Driver::get()->is_capturing(stream.handle, &status);
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE)
    return false;
  task.check(result, "cuStreamIsCapturing");
  Event end = resources_.make_event(task);
  on_close_();
  task.check(Driver::get()->record_event(end.get(), stream.handle), "cuEventRecord");
  stretch.end = std::move(end);
  return true;
}

std::vector<Event> StreamOrder::find_ends(const Task& task, const Users& users,
                                          unsigned long long except) {
  std::vector<Event> ends;
  for (const std::shared_ptr<Stretch>& stretch : users.stretches) {
    if (stretch->stream.id == except) continue;
    if (try_to_close(task, *stretch)) {
      ends.push_back(stretch->end);
      continue;
    }
    // All the work of the context has to stand for that of a stream which cannot be asked.
    on_close_();
    const auto record = Driver::get()->record_context_event;
    if (record == nullptr) {
      task.check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
      return {};
    }
    ends = {resources_.make_event(task)};
    task.check(record(context_, ends.front().get()), "cuCtxRecordEvent");
    break;
  }
  return ends;
}

void StreamOrder::begin_change(const Task& task, Users& users, const Stream& stream) {
  for (const Event& end : find_ends(task, users, stream.id)) {
    task.check(Driver::get()->wait_for_event(stream.handle, end.get(), 0), "cuStreamWaitEvent");
  }
  // Should a copy fail, the next attempt must come after those that did not.
  join(task, users, stream);
}

void StreamOrder::end_change(const Task& task, Users& users, const Stream& stream) {
  if (stream.kind == Stream::Kind::green) {
    const RelaxedCapture relaxed;
    task.check(cudaStreamSynchronize(stream.handle), "cudaStreamSynchronize");
  } else if (++users.changes > steady_changes && stream.is_alone && lanes_.size() == 1) {
    users.is_change_unmarked = true;
  } else {
    users.is_change_unmarked = false;
    if (users.change.use_count() != 1) users.change = resources_.make_event(task);
    task.check(Driver::get()->record_event(users.change.get(), stream.handle), "cuEventRecord");
  }
  auto& stretches = users.stretches;
  const auto is_other = [&](const auto& stretch) { return stretch->stream.id != stream.id; };
  stretches.erase(std::remove_if(stretches.begin(), stretches.end(), is_other), stretches.end());
}

void StreamOrder::before_launch(const Task& task, const void* kernel, const Stream& stream) {
  if (!lane_of(stream).kernels.insert(kernel).second) return;
  for (auto& [id, lane] : lanes_) {
    // An event in the legacy stream waits for the other streams too.
    if (lane.last.use_count() > 1 &&
        (id == stream.id || lane.last->stream.handle == cudaStreamLegacy)) {
      try_to_close(task, *lane.last, id == stream.id);
    }
  }
}

void StreamOrder::before_capture(const Task& task) {
  // Any stream may join the capture.
  for (auto& [id, lane] : lanes_) {
    if (lane.last.use_count() > 1) try_to_close(task, *lane.last);
  }
}

void StreamOrder::before_destruction(const Task& task, unsigned long long stream_id) {
  const auto lane = lanes_.extract(stream_id);
  if (lane.empty() || lane.mapped().last.use_count() <= 1) return;
  Stretch& last = *lane.mapped().last;
  if (last.stream.kind == Stream::Kind::lasting) last.stream.kind = Stream::Kind::unknown;
  try_to_close(task, last, true);
}

}  // namespace cuctor::detail
