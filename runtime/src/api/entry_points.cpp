// What generated code and users call.

#include <cuctor/cuctor.h>
#include <cuctor/detail/code.h>
#include <cuctor/detail/object.h>

#include <utility>

#include "api/link_flags.h"
#include "calls/binary.h"
#include "calls/lifecycle.h"
#include "platform/failure.h"

namespace cuctor {
namespace detail {
namespace {

/// A use of an object's name that need not be looked into again until the epoch changes.
struct RecentName {
  Address object;
  std::uint64_t epoch;
  unsigned* count;
  Access access;
};

thread_local std::array<RecentName, 128> recent_names;

[[gnu::noinline]] unsigned* access_in_full(RecentName& recent, Address object, Access access,
                                           bool adopts) {
  const auto [opening, epoch] = name_object(object, access, adopts);
  recent = {object, epoch, &opening->count, access};
  return recent.count;
}

cudaError_t transfer(Use::Kind kind, const volatile void* object, cudaStream_t stream) {
  adopt(address_of(object));
  Use use{kind, const_cast<const void*>(object), stream != nullptr ? stream : cudaStreamLegacy};
  std::uint64_t epoch = 0;
  const cudaError_t error = before_use(use, epoch, Unhandled::print);
  return error != cudaSuccess || use.is_done ? error : cudaErrorInvalidSymbol;
}

/// The archive follows the program's files, and so this their initializers. One of those may have
/// read zeros in place of a variable's first value, and nothing else may ever use CUDA.
__attribute__((constructor)) void check_early_names() {
  for (const Address variable : list_named_early()) name_object(variable, Access::read, false);
}

}  // namespace

unsigned* access(const volatile void* object, Access access, bool adopts) noexcept {
  const Address address = address_of(object);
  RecentName& recent = recent_names[hash<7>(address)];
  const ProcessState* process = ProcessState::find();
  if (process == nullptr || recent.object != address || recent.epoch != process->epoch() ||
      recent.access < access) {
    return access_in_full(recent, address, access, adopts);
  }
  if (access == Access::write) __atomic_store_n(recent.count, *recent.count + 1, __ATOMIC_RELEASE);
  return recent.count;
}

cudaError_t upload(const volatile void* object, cudaStream_t stream) {
  return transfer(Use::Kind::upload, object, stream);
}

cudaError_t download(const volatile void* object, cudaStream_t stream) {
  return transfer(Use::Kind::download, object, stream);
}

void construct(void* object, std::size_t size, void (*build)(void*), void* argument,
               void (*destroy)(void*)) {
  if (const Step destroy_previous = begin_reconstruction(address_of(object)))
    destroy_previous(object);
  // A constructor of a static object may rely on zeros.
  std::memset(object, 0, size);
  const std::uint64_t first = next_allocation_serial();
  build(argument);
  end_reconstruction(address_of(object), destroy, {first, next_allocation_serial() - first});
}

}  // namespace detail

Object::Object(const Description& description, detail::Unit unit) {
  cuctor_needs_the_link_flags_printed_by_cuctor_libs();
  detail::read_log_setting();
  if (description.storage == nullptr) {
    const detail::Failure failure = detail::Task{description.place, "construct"}.failure(
        cudaErrorNoDevice, "CUDA gave it no managed memory",
        "a __managed__ object needs a working GPU and driver when the program starts, and with "
        "-rdc its file must be the last CUDA file in the link");
    detail::stop(failure.message.c_str());
  }
  detail::Record* record = detail::add_object(description, unit);
  if (record == nullptr) return;

  if (description.memory != Memory::managed && detail::needs_allocations(description.fields))
    detail::start_recording_allocations();
  const std::uint64_t first = detail::next_allocation_serial();
  if (!description.on_device && record->object.construct != nullptr) {
    try {
      description.construct(detail::pointer_to(record->host.begin));
    } catch (...) {
      detail::withdraw_object(*record);
      throw;
    }
    detail::log(description.place, "constructed", description.size);
  }
  detail::finish_object(*record, {first, detail::next_allocation_serial() - first});
  record_ = record;
  // That memory may change unseen, and the program has started CUDA already.
  if (record->cuda_memory_turns.empty() || cudaStreamSynchronize(cudaStreamLegacy) != cudaSuccess)
    return;
  detail::take_cuda_memory_turns_of(*record);
  if (record->module != nullptr) detail::before_use({detail::Use::Kind::preparation});
}

Object::~Object() {
  if (record_ == nullptr) return;
  void* host = detail::pointer_to(record_->host.begin);
  const Description description = detail::withdraw_object(*record_);
  if (description.on_device || description.destroy == nullptr) return;
  description.destroy(host);
  detail::log(description.place, "destroyed", description.size);
}

EndOfConstruction::EndOfConstruction(detail::Unit unit) { detail::end_file(unit); }

KeptOnceNamed::KeptOnceNamed(const volatile void* object) {
  const detail::LockedRegistry registry;
  detail::ProcessState::get().opening_of(registry->host_address_of(object)).is_kept = true;
}

Followed::Followed(const volatile void* object) {
  detail::LockedRegistry()->note_followed(detail::address_of(object));
}

RecordAllocations::RecordAllocations() { detail::start_recording_allocations(); }

Code::Code(const Class* classes, std::size_t class_count, const Function* functions,
           std::size_t function_count, const Kernel* kernels, std::size_t kernel_count,
           detail::Unit unit) {
  const detail::LockedRegistry registry;
  registry->add_code({this,
                      unit,
                      {classes, classes + class_count},
                      {functions, functions + function_count},
                      {kernels, kernels + kernel_count}});
}

Code::~Code() { detail::LockedRegistry()->remove_code(this); }

}  // namespace cuctor

const char cuctor_runtime_v1 = 1;

extern "C" void cuctor_note_size(const void* storage, std::size_t size) {
  cuctor::detail::LockedRegistry()->note_baked(storage, size);
}

cudaError_t cuctor_initialize() {
  using namespace cuctor::detail;
  return before_use({Use::Kind::unseen_launch}, Unhandled::print);
}

cudaError_t cuctor_finalize() { return cuctor::detail::finalize_current_context(); }

cuctor_error_handler cuctor_set_error_handler(cuctor_error_handler handler) {
  cuctor::detail::ProcessState& process = cuctor::detail::ProcessState::get();
  const std::lock_guard lock(process);
  return std::exchange(process.handler, handler);
}
