#include "lifecycle.h"

#include <cuctor/detail/object.h>
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <vector>

#include "array_extents.h"
#include "link_flags.h"

#pragma weak cudaLaunchKernel
extern "C" __attribute__((weak)) decltype(cudaMemcpyToSymbol) __real_cudaMemcpyToSymbol;
const char cuctor_runtime_v1 = 1;

namespace cuctor::detail {

struct Record {
  v1::Description description;
};

static std::vector<Record*>& pending() {
  static std::vector<Record*> records;
  return records;
}

cudaError_t before_use(cudaStream_t) {
  for (const Record* record : pending()) {
    const v1::Description& object = record->description;
    if (object.on_device || object.fields != nullptr) std::abort();
    if (object.memory == v1::Memory::managed) continue;
    if (__real_cudaMemcpyToSymbol(object.storage, object.storage, object.size, 0,
                                  cudaMemcpyHostToDevice) != cudaSuccess) {
      std::abort();
    }
  }
  pending().clear();
  return cudaSuccess;
}

void before_reset() {}
void add_symbol(const void*, std::size_t) {}
void add_managed_symbol(void* const*, std::size_t) {}

}  // namespace cuctor::detail

namespace cuctor::v1 {

Object::Object(const Description& description) : record_(new detail::Record{description}) {
  cuctor_needs_the_link_flags_printed_by_cuctor_libs();
  if (!description.on_device) description.construct(description.storage);
  detail::pending().push_back(record_);
}

Object::~Object() {
  const Description& object = record_->description;
  if (!object.on_device && object.destroy != nullptr) object.destroy(object.storage);
  delete record_;
}

EndOfConstruction::EndOfConstruction() { detail::stop_recording_arrays(); }

}  // namespace cuctor::v1
