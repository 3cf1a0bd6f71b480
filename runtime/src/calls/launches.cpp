#include "calls/launches.h"

#include "device/fetch.h"
#include "device/send.h"

namespace cuctor::detail {
namespace {

Task using_object(const Record& record) { return {record.object.place, "use"}; }

/// Host code with a pointer to the object has no other moment at which to get what kernels wrote.
bool needs_fetch_after_launch(const Record& record) {
  const bool is_writable = record.is_written_by_name() || record.is_written_by_others ||
                           record.is_written_unforeseen || record.object.memory != Memory::constant;
  return record.may_be_written_by_kernels() && is_writable && record.needs_comparing() &&
         record.is_open();
}

void note_kernel(Replica& replica, Use& use) {
  const Record& record = replica.record;
  if (!record.may_be_written_by_kernels()) return;
  replica.note_write();
  use.needs_fetch |= use.kind == Use::Kind::launch && needs_fetch_after_launch(record);
}

void check_readable(const Registry& registry, const Record& record, const Use& use,
                    bool is_captured) {
  if (record.awaits_construction && use.kind == Use::Kind::launch && !is_captured) {
    throw using_object(record).failure(
        cudaErrorIllegalState, "a kernel that may read it was launched before its construction",
        "call cuctor::construct on it first");
  }
  // As with nvcc alone, each file's kernels may have an instance to themselves, if the host does
  // not.
  if (record.is_written_unforeseen ||
      (record.is_written_by_name() && record.object.first_instance == nullptr))
    require_one_symbol(registry, record);
}

}  // namespace

void require_one_symbol(const Registry& registry, const Record& record) {
  if (record.object.variable == nullptr && record.object.inline_symbol == nullptr) return;
  const std::size_t count =
      ProcessState::get().count_symbols(record.host.begin) + registry.count_namesakes(record);
  if (count <= 1) return;
  throw using_object(record).failure(
      cudaErrorIllegalState,
      format("it may be written, and %zu separately compiled files or libraries each have a "
             "copy on the device",
             count),
      "mark it __device__, compile those files with -rdc=true, and link them into one binary");
}

void bring_up_to_date(Replica& replica, const UsedStream& stream) {
  const Record& record = replica.record;
  if (stream.capture == 0) {
    if (replica.is_behind()) send_present_value(replica, stream);
    replica.context.order.join(using_object(record), replica.users, stream);
    return;
  }
  if (replica.capture == stream.capture && replica.captured_revision != record.revision &&
      !record.object.is_manual) {
    throw using_object(record).failure(
        cudaErrorStreamCaptureUnsupported,
        "the host changed it between two launches of one stream capture",
        "call cuctor::upload(object, stream) after the change, to make it part of the graph");
  }
  replica.capture = stream.capture;
  replica.captured_revision = record.revision;
}

void bring_up_to_date_now(Replica& replica) {
  if (!replica.is_behind()) return;
  Context& context = replica.context;
  const Task task{replica.record.object.place, "upload"};
  const CurrentContext current(context.identity().handle);
  task.check(current.error(), "cuCtxPushCurrent");
  // With an event after it, a launch is right even if the wait fails.
  const Stream stream = context.own_stream(task);
  context.order.join(task, replica.users, stream);
  send_present_value(replica, stream);
  context.resources.wait(task, "its upload");
}

void before_launch(Registry& registry, Contexts& contexts, Use& use) {
  Context* context = contexts.find_or_add(use.context);
  const bool has_kernel = use.kind != Use::Kind::preparation;
  if (has_kernel)
    registry.refresh([&]() -> const Records& { return registry.reach_of(use.subject); });
  if (context != nullptr) context->prepare(contexts.all().size() > 1);
  if (!has_kernel) return;

  const bool is_seen = use.kind == Use::Kind::launch;
  UsedStream stream{Stream::any()};
  if (context == nullptr) use.has_unknown_stream = true;
  if (context != nullptr && is_seen) {
    const Task task = using_object(registry.records().front());
    stream = contexts.describe(task, *context, use);
    if (stream.capture == 0) context->order.before_launch(task, use.subject, stream);
  }
  for (Record* record : registry.reach_of(use.subject)) {
    check_readable(registry, *record, use, stream.capture != 0);
    if (record->needs_comparing()) use.can_repeat = false;
    Replica* replica = context != nullptr ? context->find(*record) : nullptr;
    if (replica == nullptr) continue;
    if (!is_seen) bring_up_to_date_now(*replica);
    bring_up_to_date(*replica, stream);
    if (stream.capture != 0) continue;
    if (!replica->strays.empty()) {
      check_strays(*replica);
      // The process has been unlocked, and the list may be another.
      return before_launch(registry, contexts, use);
    }
    note_kernel(*replica, use);
  }
}

void after_launch(Registry& registry, Contexts& contexts, Use& use) {
  Context* context = contexts.find(use.context);
  if (context == nullptr) return;
  const UsedStream stream =
      contexts.describe(using_object(registry.records().front()), *context, use);
  if (stream.capture != 0) return;
  std::vector<Replica*> open;
  for (Record* record : registry.reach_of(use.subject)) {
    Replica* replica = context->find(*record);
    if (replica == nullptr || replica->state != Replica::State::ready) continue;
    // Another thread may have waited for the users before this launch was among the stream's work.
    context->order.join(using_object(*record), replica->users, stream);
    note_kernel(*replica, use);
    if (needs_fetch_after_launch(*record)) open.push_back(replica);
  }
  for (Replica* replica : open) fetch(*replica);
}

}  // namespace cuctor::detail
