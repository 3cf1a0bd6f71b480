// The driver's streams and events, and the work that cuctor puts in streams through it.

#include <algorithm>

#include "driver_call.h"

namespace stand_in {
namespace {

/// As on a GPU, what cannot be part of a capture ends it.
cudaError_t refuse_capture(cudaStream_t stream) {
  if (stream == nullptr || stream->capture == nullptr) return cudaSuccess;
  stream->is_capture_valid = false;
  return cudaErrorStreamCaptureUnsupported;
}

std::pair<cudaStream_t, std::size_t> position_of(cudaStream_t stream) {
  return {stream, stream->started + stream->queue.size()};
}

void complete(const CUevent_st& event) {
  for (const auto& [stream, position] : event.positions) Machine::run(stream, position);
}

CUresult create_stream(CUstream* stream, unsigned /*flags*/) {
  return driver_call("cuStreamCreate", [&](Machine& machine) {
    *stream = machine.create_stream(this_thread().current());
    return cudaSuccess;
  });
}

CUresult destroy_stream(CUstream stream) {
  return driver_call("cuStreamDestroy", [&](Machine& machine) {
    machine.resolve(stream)->is_destroyed = true;
    return cudaSuccess;
  });
}

CUresult get_stream_id(CUstream handle, unsigned long long* id) {
  return driver_call("cuStreamGetId", [&](Machine& machine) {
    cudaStream_t stream = machine.resolve(handle);
    *id = stream != nullptr ? stream->id : machine.context_of(handle)->id;
    return refuse_capture(stream);
  });
}

CUstreamCaptureStatus capture_status(cudaStream_t stream) {
  return stream != nullptr && stream->capture != nullptr ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                         : CU_STREAM_CAPTURE_STATUS_NONE;
}

CUresult is_capturing(CUstream stream, CUstreamCaptureStatus* status) {
  return driver_call("cuStreamIsCapturing", [&](Machine& machine) {
    *status = capture_status(machine.resolve(stream));
    return cudaSuccess;
  });
}

CUresult get_capture_info(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                          void* /*graph*/, void* /*nodes*/, void* /*count*/) {
  return driver_call("cuStreamGetCaptureInfo", [&](Machine& machine) {
    *status = capture_status(machine.resolve(stream));
    *id = reinterpret_cast<cuuint64_t>(machine.resolve(stream)->capture);
    return cudaSuccess;
  });
}

CUresult create_event(CUevent* event, unsigned /*flags*/) {
  return driver_call("cuEventCreate", [&](Machine& machine) {
    *event = &machine.events.emplace_back();
    return cudaSuccess;
  });
}

CUresult destroy_event(CUevent /*event*/) {
  return driver_call("cuEventDestroy", [](Machine&) { return cudaSuccess; });
}

CUresult record_event(CUevent event, CUstream handle) {
  return driver_call("cuEventRecord", [&](Machine& machine) {
    cudaStream_t stream = machine.resolve(handle);
    event->positions.clear();
    if (stream != nullptr) event->positions = {position_of(stream)};
    return refuse_capture(stream);
  });
}

CUresult record_context_event(CUcontext context, CUevent event) {
  return driver_call("cuCtxRecordEvent", [&](Machine& machine) {
    event->positions.clear();
    for (CUstream_st& stream : machine.streams) {
      if (stream.context != context) continue;
      if (const cudaError_t error = refuse_capture(&stream); error != cudaSuccess) return error;
      if (!stream.queue.empty()) event->positions.push_back(position_of(&stream));
    }
    return cudaSuccess;
  });
}

CUresult wait_for_event(CUstream stream, CUevent event, unsigned /*flags*/) {
  return driver_call("cuStreamWaitEvent", [&](Machine& machine) {
    const cudaError_t error = refuse_capture(machine.resolve(stream));
    return error != cudaSuccess ? error
                                : machine.submit(stream, [awaited = *event] { complete(awaited); });
  });
}

CUresult query_event(CUevent event) {
  return driver_call("cuEventQuery", [&](Machine& machine) {
    if (const cudaError_t error = machine.check_capture(); error != cudaSuccess) return error;
    const auto is_reached = [](const auto& each) { return each.first->started >= each.second; };
    return std::all_of(event->positions.begin(), event->positions.end(), is_reached)
               ? cudaSuccess
               : cudaErrorNotReady;
  });
}

CUresult synchronize_event(CUevent event) {
  return driver_call("cuEventSynchronize", [&](Machine& machine) {
    if (const cudaError_t error = machine.check_capture(); error != cudaSuccess) return error;
    complete(*event);
    return Machine::status_of(this_thread().current());
  });
}

CUresult copy_to_device(void* to, const void* from, std::size_t size, CUstream stream) {
  return driver_call("cuMemcpyHtoDAsync", [&](Machine& machine) {
    return machine.find(to, size) != nullptr ? machine.submit_copy(stream, to, from, size)
                                             : cudaErrorInvalidValue;
  });
}

CUresult free_in_order(void* start, CUstream stream) {
  return driver_call("cuMemFreeAsync", [&](Machine& machine) {
    if (machine.allocations.count(start) == 0) return cudaErrorInvalidValue;
    return machine.submit(stream, [&machine, start] { machine.free(start); });
  });
}

}  // namespace

std::map<std::string_view, void*> list_stream_functions() {
  return {entry("cuCtxRecordEvent", record_context_event),
          entry("cuEventCreate", create_event),
          entry("cuEventDestroy", destroy_event),
          entry("cuEventQuery", query_event),
          entry("cuEventRecord", record_event),
          entry("cuEventSynchronize", synchronize_event),
          entry("cuMemFreeAsync", free_in_order),
          entry("cuMemcpyHtoDAsync", copy_to_device),
          entry("cuStreamCreate", create_stream),
          entry("cuStreamDestroy", destroy_stream),
          entry("cuStreamGetCaptureInfo", get_capture_info),
          entry("cuStreamGetId", get_stream_id),
          entry("cuStreamIsCapturing", is_capturing),
          entry("cuStreamWaitEvent", wait_for_event)};
}

}  // namespace stand_in
