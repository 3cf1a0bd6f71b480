#include "platform/cuda_calls.h"

#include <dlfcn.h>

#include <array>
#include <cstring>
#include <mutex>

#include "platform/loader.h"

#pragma weak cuGetProcAddress_v2

namespace cuctor::detail {
namespace {

using GetProcAddress = decltype(&cuGetProcAddress_v2);

GetProcAddress find_entry_point() {
  if (&cuGetProcAddress_v2 != nullptr) return &cuGetProcAddress_v2;
  // Looking for a library that is not loaded would search the file system, each time.
  bool is_loaded = false;
  for_each_binary([&](const dl_phdr_info& binary) {
    return is_loaded = std::strstr(binary.dlpi_name, "libcuda.so") != nullptr;
  });
  if (!is_loaded) return nullptr;
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  return reinterpret_cast<GetProcAddress>(dlsym(library, "cuGetProcAddress_v2"));
}

}  // namespace

std::atomic<const Driver*> Driver::loaded{nullptr};

const Driver* Driver::load() {
  const GetProcAddress get_address = find_entry_point();
  if (get_address == nullptr) return nullptr;

  static std::mutex mutex;
  static Driver driver;
  const std::lock_guard lock(mutex);
  if (loaded.load() != nullptr) return &driver;

  // Asking for a version fixes the signature, whichever toolkit and driver are in use.
  const auto find = [&](auto& function, const char* name, int version = 12000) {
    void* address = nullptr;
    const bool found = get_address(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                                   nullptr) == CUDA_SUCCESS;
    function = found ? reinterpret_cast<std::decay_t<decltype(function)>>(address) : nullptr;
    return function != nullptr;
  };
  find(driver.record_context_event, "cuCtxRecordEvent", 12050);
  if (find(driver.get_current_context, "cuCtxGetCurrent") &&
      find(driver.get_context_id, "cuCtxGetId") && find(driver.push_context, "cuCtxPushCurrent") &&
      find(driver.pop_context, "cuCtxPopCurrent") &&
      find(driver.get_stream_context, "cuStreamGetCtx") &&
      find(driver.get_primary_context_state, "cuDevicePrimaryCtxGetState") &&
      find(driver.retain_primary_context, "cuDevicePrimaryCtxRetain") &&
      find(driver.release_primary_context, "cuDevicePrimaryCtxRelease") &&
      find(driver.get_pointer_attribute, "cuPointerGetAttribute") &&
      find(driver.get_pointer_attributes, "cuPointerGetAttributes") &&
      find(driver.is_capturing, "cuStreamIsCapturing") &&
      find(driver.get_stream_id, "cuStreamGetId") &&
      find(driver.get_capture_info, "cuStreamGetCaptureInfo") &&
      find(driver.wait_for_event, "cuStreamWaitEvent") &&
      find(driver.copy_to_device, "cuMemcpyHtoDAsync") &&
      find(driver.free_in_order, "cuMemFreeAsync") && find(driver.create_event, "cuEventCreate") &&
      find(driver.destroy_event, "cuEventDestroy") && find(driver.record_event, "cuEventRecord") &&
      find(driver.query_event, "cuEventQuery") &&
      find(driver.synchronize_event, "cuEventSynchronize")) {
    loaded.store(&driver);
  }
  return loaded.load();
}

cudaError_t Driver::find_allocation(Address address,
                                    std::optional<CudaAllocation>& allocation) const {
  unsigned long long id = 0;
  CUcontext context = nullptr;
  unsigned type = 0;
  Range range{};
  std::array names{CU_POINTER_ATTRIBUTE_BUFFER_ID, CU_POINTER_ATTRIBUTE_CONTEXT,
                   CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values{&id, static_cast<void*>(&context), &type, &range.begin,
                                         &range.size};
  const CUresult result =
      get_pointer_attributes(names.size(), names.data(), values.data(), address);
  allocation.reset();
  if (result == CUDA_SUCCESS && type != 0)
    allocation = {id, context, type == CU_MEMORYTYPE_HOST, range};
  return to_error(result);
}

std::optional<CudaAllocation> find_cuda_allocation(Address address) {
  std::optional<CudaAllocation> allocation;
  if (const Driver* driver = Driver::get()) driver->find_allocation(address, allocation);
  return allocation;
}

}  // namespace cuctor::detail
