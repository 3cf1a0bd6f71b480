// The part of the driver API that cuctor and its tests use, through cuGetProcAddress.

#include <string_view>

#include "driver_call.h"

namespace stand_in {
namespace {

void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult create_context(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return driver_call("cuCtxCreate", [&](Machine& machine) {
    this_thread().stack.push_back(*context = machine.create_context(device));
    return cudaSuccess;
  });
}

CUresult destroy_context(CUcontext context) {
  return driver_call("cuCtxDestroy", [&](Machine& machine) {
    machine.destroy_context(context);
    if (this_thread().current() == context) this_thread().stack.pop_back();
    return cudaSuccess;
  });
}

CUresult get_current_context(CUcontext* context) {
  return driver_call("cuCtxGetCurrent", [&](Machine&) {
    *context = this_thread().current();
    return cudaSuccess;
  });
}

CUresult get_context_id(CUcontext context, unsigned long long* id) {
  return driver_call("cuCtxGetId", [&](Machine&) {
    if (context == nullptr) context = this_thread().current();
    const cudaError_t status = Machine::status_of(context);
    if (status == cudaSuccess) *id = context->id;
    return status;
  });
}

CUresult push_context(CUcontext context) {
  return driver_call("cuCtxPushCurrent", [&](Machine&) {
    this_thread().stack.push_back(context);
    return cudaSuccess;
  });
}

CUresult pop_context(CUcontext* context) {
  return driver_call("cuCtxPopCurrent", [&](Machine&) {
    *context = this_thread().current();
    if (*context == nullptr) return cudaErrorDeviceUninitialized;
    this_thread().stack.pop_back();
    return cudaSuccess;
  });
}

CUresult get_stream_context(CUstream stream, CUcontext* context) {
  return driver_call("cuStreamGetCtx", [&](Machine& machine) {
    return Machine::status_of(*context = machine.context_of(stream));
  });
}

CUresult get_primary_context_state(CUdevice device, unsigned* flags, int* is_active) {
  return driver_call("cuDevicePrimaryCtxGetState", [&](Machine& machine) {
    *flags = 0;
    *is_active = machine.primaries.at(device).is_alive ? 1 : 0;
    return cudaSuccess;
  });
}

CUresult retain_primary_context(CUcontext* context, CUdevice device) {
  return driver_call("cuDevicePrimaryCtxRetain", [&](Machine& machine) {
    *context = machine.activate_primary(device);
    return cudaSuccess;
  });
}

CUresult release_primary_context(CUdevice /*device*/) {
  return driver_call("cuDevicePrimaryCtxRelease", [](Machine&) { return cudaSuccess; });
}

CUresult get_pointer_attribute(void* value, CUpointer_attribute name, CUdeviceptr address) {
  return driver_call("cuPointerGetAttribute", [&](Machine& machine) {
    if (name != CU_POINTER_ATTRIBUTE_DEVICE_POINTER) return cudaErrorNotSupported;
    const Allocation* allocation = machine.find(pointer_to(address));
    if (allocation == nullptr) return cudaErrorInvalidValue;
    // No device has peer access to another.
    if (allocation->kind == Allocation::Kind::device &&
        allocation->context->device != this_thread().current()->device) {
      return cudaErrorInvalidValue;
    }
    *static_cast<CUdeviceptr*>(value) = address;
    return cudaSuccess;
  });
}

CUresult get_pointer_attributes(unsigned count, CUpointer_attribute* names, void** values,
                                CUdeviceptr address) {
  return driver_call("cuPointerGetAttributes", [&](Machine& machine) {
    const Allocation* found = machine.find(pointer_to(address));
    const Allocation allocation = found != nullptr ? *found : Allocation{};
    const bool is_host = allocation.kind == Allocation::Kind::pinned ||
                         allocation.kind == Allocation::Kind::registered;
    for (unsigned i = 0; i != count; ++i) {
      if (names[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
        *static_cast<unsigned long long*>(values[i]) = allocation.id;
      } else if (names[i] == CU_POINTER_ATTRIBUTE_CONTEXT) {
        *static_cast<CUcontext*>(values[i]) = allocation.context;
      } else if (names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
        const unsigned type = is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        *static_cast<unsigned*>(values[i]) = found != nullptr ? type : 0;
      } else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) {
        if (found != nullptr) {
          *static_cast<const void**>(values[i]) =
              std::prev(machine.allocations.upper_bound(pointer_to(address)))->first;
        }
      } else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
        *static_cast<std::size_t*>(values[i]) = allocation.size;
      } else {
        return cudaErrorNotSupported;
      }
    }
    return cudaSuccess;
  });
}

}  // namespace
}  // namespace stand_in

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CUresult cuGetProcAddress_v2(const char* name, void** function, int /*version*/,
                             cuuint64_t /*flags*/, CUdriverProcAddressQueryResult* /*status*/) {
  using namespace stand_in;
  std::map<std::string_view, void*> entries{
      entry("cuCtxCreate", create_context),
      entry("cuCtxDestroy", destroy_context),
      entry("cuCtxGetCurrent", get_current_context),
      entry("cuCtxGetId", get_context_id),
      entry("cuCtxPopCurrent", pop_context),
      entry("cuCtxPushCurrent", push_context),
      entry("cuDevicePrimaryCtxGetState", get_primary_context_state),
      entry("cuDevicePrimaryCtxRelease", release_primary_context),
      entry("cuDevicePrimaryCtxRetain", retain_primary_context),
      entry("cuPointerGetAttribute", get_pointer_attribute),
      entry("cuPointerGetAttributes", get_pointer_attributes),
      entry("cuStreamGetCtx", get_stream_context)};
  entries.merge(list_stream_functions());
  return static_cast<CUresult>(call("cuGetProcAddress", [&](Machine&) {
    const auto found = entries.find(name);
    *function = found != entries.end() ? found->second : nullptr;
    return cudaSuccess;
  }));
}
