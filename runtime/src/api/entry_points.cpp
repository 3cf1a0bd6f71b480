// What generated code and users call.

#include <cuctor/cuctor.h>
#include <cuctor/detail/object.h>

#include <mutex>

#include "api/link_flags.h"
#include "platform/array_extents.h"
#include "platform/failure.h"
#include "process/binary.h"
#include "process/lifecycle.h"
#include "process/process_state.h"

namespace cuctor::v1 {

Object::Object(const Description& description) {
  cuctor_needs_the_link_flags_printed_by_cuctor_libs();
  if (description.storage == nullptr) {
    const detail::Failure failure = detail::make_failure(
        description.place, cudaErrorNoDevice, "construct", "CUDA gave it no managed memory",
        "a __managed__ object needs a working GPU and driver when the program starts");
    detail::stop(failure.message.c_str());
  }
  if (detail::has_object(description.storage)) return;

  if (!description.on_device) {
    if (description.fields != nullptr) detail::start_recording_arrays();
    description.construct(description.storage);
    if (detail::is_logging()) detail::log(description, "constructed", "on the host");
  }
  record_ = detail::add_object(description);
}

Object::~Object() {
  if (record_ == nullptr) return;
  const Description description = detail::withdraw_object(record_);
  if (description.on_device || description.destroy == nullptr) return;
  description.destroy(description.storage);
  if (detail::is_logging()) detail::log(description, "destroyed", "on the host");
}

EndOfConstruction::EndOfConstruction() { detail::end_construction(); }

}  // namespace cuctor::v1

const char cuctor_runtime_v1 = 1;

cudaError_t cuctor_initialize() { return cuctor::detail::initialize_current_context(); }

cudaError_t cuctor_finalize() { return cuctor::detail::finalize_current_context(); }

cuctor_error_handler cuctor_set_error_handler(cuctor_error_handler handler) {
  cuctor::detail::ProcessState& process = cuctor::detail::ProcessState::get();
  const std::lock_guard lock(process);
  return process.exchange_handler(handler);
}
