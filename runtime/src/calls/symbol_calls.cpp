#include "calls/symbol_calls.h"

#include <cstring>

#include "calls/launches.h"
#include "device/fetch.h"
#include "device/relocator.h"
#include "device/send.h"
#include "platform/loader.h"

namespace cuctor::detail {
namespace {

Records find_objects(Registry& registry, const Use& use) {
  Records records;
  registry.for_each_at(address_of(use.subject), [&](Record& record) {
    if (record.is_due()) records.push_back(&record);
  });
  return records;
}

/// The offsets in the object that the use is about.
Range part_of(const Record& record, const Use& use) {
  const bool is_copy =
      use.kind == Use::Kind::copy_to_symbol || use.kind == Use::Kind::copy_from_symbol;
  return is_copy ? Range{use.copy.offset, use.copy.size} : Range{0, record.host.size};
}

bool is_with_host_object(const Record& record, const Use& use) {
  return use.kind == Use::Kind::upload || use.kind == Use::Kind::download ||
         (use.copy.direction != cudaMemcpyDeviceToDevice &&
          address_of(use.copy.buffer) == record.host.begin + use.copy.offset);
}

bool needs_fetch_after_copy(const Record& record, const Use& use) {
  return record.is_open() ||
         (record.needs_comparing() && !record.object.is_manual && !use.copy.is_async);
}

void expose(Replica& replica) {
  Record& record = replica.record;
  require_one_symbol(replica.context.registry, record);
  record.is_exposed = true;
  replica.context.registry.share(record);
  replica.note_write();
  ProcessState::get().advance_epoch();
}

/// The bytes of a copy to the symbol, with the host's pointers among them relocated. Empty if none
/// had to be. Those that cannot be are noted as the replica's strays.
std::vector<Byte> relocate_copy(const Task& task, Replica& replica, const Use::Copy& copy) {
  const Image& image = *replica.record.value.image();
  const Range source{address_of(copy.buffer), copy.size};
  const Range part{copy.offset, copy.size};
  if (!has_pointers(image.root().table, image.root().element) ||
      copy.direction == cudaMemcpyDeviceToDevice)
    return {};
  if (const auto allocation = find_cuda_allocation(source.begin);
      allocation && !allocation->is_host_memory)
    return {};
  if (!is_readable(source.begin) || !is_readable(source.end() - 1)) return {};

  std::vector<Byte> bytes(bytes_at(source.begin), bytes_at(source.end()));
  std::vector<Byte> whole(image.bytes.data(), image.bytes.data() + image.root().size);
  std::copy(bytes.begin(), bytes.end(), &whole[part.begin]);
  Relocator relocator(task, replica, image);
  for_each_pointer(image.root(), whole.data(), part, [&](const Field& field, std::size_t offset) {
    if (offset < part.begin || offset + size_of(field) > part.end()) return;
    Byte* pointer = &bytes[offset - part.begin];
    const Address target = load_word(pointer);
    if (target == 0 || find_cuda_allocation(target) || find_cuda_allocation(target - 1) ||
        !is_readable(target))
      return;
    if (source.reaches(target)) {
      const Address distance = replica.symbol + part.begin - source.begin;
      for_each_address_in(field, [&](std::size_t word) {
        store_word(pointer + word, load_word(pointer + word) + distance);
      });
    } else if ((!replica.is_behind() && replica.sent.get() == &image
                    ? relocator.to_device(field, pointer)
                    : Obstacle::host_memory) != Obstacle::none) {
      replica.strays.push_back({offset, target});
      ProcessState::get().advance_epoch();
    }
  });
  if (std::memcmp(bytes.data(), copy.buffer, copy.size) == 0) bytes.clear();
  return bytes;
}

void copy_to_symbol(Replica& replica, Use& use, const UsedStream& stream) {
  const Record& record = replica.record;
  const Task task{record.object.place, "upload"};
  bring_up_to_date(replica, stream);
  const auto relocated =
      std::make_shared<std::vector<Byte>>(relocate_copy(task, replica, use.copy));
  if (stream.capture != 0) {
    expose(replica);
    replica.context.kept.push_back(relocated);
  } else {
    replica.note_write();
    use.needs_fetch |= needs_fetch_after_copy(record, use);
  }
  // Each symbol of an inline object needs the copy.
  if (relocated->empty() && record.object.variable == nullptr &&
      record.object.first_instance == nullptr)
    return;
  const auto& [buffer, size, offset, direction, is_async] = use.copy;
  task.check(
      real::copy_to_symbol(record.object.storage, relocated->empty() ? buffer : relocated->data(),
                           size, offset, direction, stream.handle),
      "cudaMemcpyToSymbolAsync");
  use.is_done = true;
}

/// For a copy between the symbol and the host's own object.
void move(Replica& replica, Use& use, const UsedStream& stream) {
  const Record& record = replica.record;
  const bool is_upload = use.kind == Use::Kind::upload || use.kind == Use::Kind::copy_to_symbol;
  const Task task{record.object.place, is_upload ? "upload" : "download"};
  if (stream.capture != 0 && use.kind != Use::Kind::upload) {
    // CUDA's own copy node reads or writes the host's object when the graph runs, as bytes.
    const Block& root = record.value.image()->root();
    if (use.kind == Use::Kind::download || has_pointers(root.table, root.element)) {
      throw task.failure(cudaErrorStreamCaptureUnsupported, "its stream is being captured",
                         is_upload ? "call cuctor::upload, which a capture can hold"
                                   : "download it after the graph has been launched");
    }
    if (is_upload) expose(replica);
    replica.capture = 0;
    return;
  }
  if (is_upload) {
    send_shown_value(replica, part_of(record, use), stream, stream.capture != 0);
    if (stream.capture != 0) {
      replica.record.is_exposed = true;
      replica.capture = 0;
      ProcessState::get().advance_epoch();
    }
  } else {
    bring_up_to_date(replica, stream);
    fetch(replica, part_of(record, use));
  }
  use.is_done = true;
}

}  // namespace

void before_symbol_call(Registry& registry, Contexts& contexts, Use& use, bool is_own_use) {
  Context* context = contexts.find_or_add(use.context);
  const bool is_transfer =
      use.kind != Use::Kind::symbol_read && use.kind != Use::Kind::symbol_exposure;
  Records records = find_objects(registry, use);
  if (!records.empty() && records.front()->is_managed()) {
    use.is_done = use.kind == Use::Kind::upload || use.kind == Use::Kind::download;
    records.clear();
  }
  for (Record* record : records) {
    if (is_transfer && is_with_host_object(*record, use))
      record->is_dirty = record->was_opened = true;
  }
  registry.refresh([&]() -> const Records& { return records; });
  if (context == nullptr) return;
  context->prepare(contexts.all().size() > 1);

  for (Record* record : records) {
    if (is_own_use || use.symbol == use.subject) use.symbol = record->object.storage;
    Replica* replica = context->find(*record);
    const Range part = part_of(*record, use);
    // CUDA has an error for the rest.
    if (replica == nullptr || part.size == 0 || part.size > record->host.size ||
        part.begin > record->host.size - part.size)
      continue;
    if (!is_transfer) {
      bring_up_to_date_now(*replica);
      if (use.kind == Use::Kind::symbol_exposure) expose(*replica);
      continue;
    }
    const bool is_write = use.kind == Use::Kind::upload || use.kind == Use::Kind::copy_to_symbol;
    if (is_write && registry.count_namesakes(*record) != 0) require_one_symbol(registry, *record);
    const UsedStream stream = contexts.describe({record->object.place, "use"}, *context, use);
    if (is_with_host_object(*record, use)) {
      move(*replica, use, stream);
    } else if (use.kind == Use::Kind::copy_to_symbol) {
      copy_to_symbol(*replica, use, stream);
    } else {
      bring_up_to_date(*replica, stream);
    }
  }
}

void after_symbol_call(Registry& registry, Contexts& contexts, Use& use) {
  Context* context = contexts.find(use.context);
  if (context == nullptr) return;
  for (Record* record : find_objects(registry, use)) {
    Replica* replica = context->find(*record);
    if (replica == nullptr || is_with_host_object(*record, use)) continue;
    const Task task{record->object.place, "use"};
    const UsedStream stream = contexts.describe(task, *context, use);
    if (stream.capture != 0) return;
    context->order.join(task, replica->users, stream);
    if (use.kind != Use::Kind::copy_to_symbol) continue;
    replica->note_write();
    if (needs_fetch_after_copy(*record, use) && replica->strays.empty()) fetch(*replica);
  }
}

}  // namespace cuctor::detail
