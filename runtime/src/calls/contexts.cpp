#include "calls/contexts.h"

namespace cuctor::detail {

Context* Contexts::find(ContextId id) {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

Context* Contexts::find_or_add(ContextId id) {
  if (Context* context = find(id)) return context;
  const std::optional<Context::Identity> identity = Context::identify(registry_, "initialize");
  if (!identity) return nullptr;
  Context* context = find(identity->id);
  if (context == nullptr) {
    drop_dead();
    registry_.stop_following_cuda_memory();
    context = by_id_[identity->id] = &contexts_.emplace_back(registry_, *identity);
  }
  return by_id_[id] = context;
}

void Contexts::drop_dead() {
  contexts_.remove_if([&](const Context& context) {
    if (context.is_alive().value_or(true)) return false;
    for (auto each = by_id_.begin(); each != by_id_.end();)
      each = each->second == &context ? by_id_.erase(each) : std::next(each);
    ProcessState::get().advance_epoch();
    return true;
  });
}

void Contexts::clear() {
  by_id_.clear();
  contexts_.clear();
  streams_.clear();
}

UsedStream Contexts::describe(const Task& task, const Context& context, Use& use) const {
  const Driver& driver = *Driver::get();
  UsedStream stream{{use.stream, Stream::own_id - 1 - use.context, Stream::Kind::lasting}};
  if (use.stream != cudaStreamLegacy) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    task.check(driver.is_capturing(use.stream, &status), "cuStreamIsCapturing");
    if (status != CU_STREAM_CAPTURE_STATUS_NONE) {
      cuuint64_t id = 0;
      task.check(driver.get_capture_info(use.stream, &status, &id, nullptr, nullptr, nullptr),
                 "cuStreamGetCaptureInfo");
      stream.capture = id + 1;
      use.can_repeat = false;
      return stream;
    }
    task.check(driver.get_stream_id(use.stream, &stream.id), "cuStreamGetId");
    if (use.stream == cudaStreamPerThread) {
      stream.kind = Stream::Kind::per_thread;
      stream.thread = this_thread_serial();
    } else if (const auto seen = streams_.find(use.stream);
               seen == streams_.end() || seen->second != stream.id) {
      stream.kind = Stream::Kind::unknown;
      use.has_unknown_stream = true;
    }
  }
  if (use.context != context.identity().id) stream.kind = Stream::Kind::green;
  stream.is_alone = stream.kind == Stream::Kind::lasting &&
                    streams_.size() == (use.stream == cudaStreamLegacy ? 0 : 1);
  return stream;
}

void Contexts::note_stream(StreamEvent event, cudaStream_t stream, ContextId id) {
  const Driver& driver = *Driver::get();
  unsigned long long stream_id = 0;
  if (event == StreamEvent::creation) {
    if (driver.get_stream_id(stream, &stream_id) != CUDA_SUCCESS) return;
    // The handle may be that of a stream which went with its context.
    if (!streams_.insert_or_assign(stream, stream_id).second) ProcessState::get().advance_epoch();
    return;
  }
  if (const auto seen = streams_.find(stream);
      event == StreamEvent::destruction && seen != streams_.end()) {
    stream_id = seen->second;
    streams_.erase(seen);
  }
  Context* context = find(id);
  if (context == nullptr || context->identity().id != id) return;
  const Task task{registry_.records().front().object.place, "order"};
  if (event == StreamEvent::capture) {
    context->order.before_capture(task);
  } else if (stream_id != 0) {
    context->order.before_destruction(task, stream_id);
  }
}

}  // namespace cuctor::detail
