// The CUDA runtime's registrations, symbols, launches and graphs.

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime_call.h"

using namespace stand_in;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared;
  cudaStream_t stream;
};

thread_local Configuration configuration;

std::size_t count_threads(dim3 grid, dim3 block) {
  return std::size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z;
}

cudaError_t launch(const char* function, const void* kernel, dim3 grid, dim3 block,
                   void** arguments, cudaStream_t stream) {
  return context_call(function, [&](Machine& machine, CUcontext) {
    if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
    return machine.submit(stream, machine.bind_launch(kernel, count_threads(grid, block), arguments,
                                                      machine.context_of(stream)));
  });
}

/// Calls `body` with the address of `size` bytes at `offset` in a symbol.
template <class Body>
cudaError_t symbol_call(const char* function, const void* twin, std::size_t offset,
                        std::size_t size, Body body) {
  return context_call(function, [&](Machine& machine, CUcontext context) {
    char* start = static_cast<char*>(machine.find_symbol(context, twin));
    if (start == nullptr) return cudaErrorInvalidSymbol;
    if (!machine.symbols.at(twin).is_loadable) return cudaErrorNoKernelImageForDevice;
    if (offset + size > machine.symbols.at(twin).size) return cudaErrorInvalidValue;
    return body(machine, start + offset);
  });
}

cudaError_t write_symbol(const char* function, const void* twin, const void* from, std::size_t size,
                         std::size_t offset, cudaStream_t stream) {
  return symbol_call(function, twin, offset, size, [&](Machine& machine, void* to) {
    return machine.submit_copy(stream, to, from, size);
  });
}

cudaError_t read_symbol(const char* function, void* to, const void* twin, std::size_t size,
                        std::size_t offset, cudaStream_t stream) {
  return symbol_call(function, twin, offset, size, [&](Machine& machine, const void* from) {
    return machine.submit(stream, [=] { std::memcpy(to, from, size); });
  });
}

}  // namespace

// nvcc and CUDA's headers choose the names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {

void** __cudaRegisterFatBinary(void* /*image*/) { return new void*; }

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

void __cudaUnregisterFatBinary(void** module) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  for (auto next = machine.symbols.begin(); next != machine.symbols.end();) {
    const auto symbol = next++;
    if (symbol->second.module != module) continue;
    for (CUctx_st& context : machine.primaries) context.symbols.erase(symbol->first);
    for (CUctx_st& context : machine.other_contexts) context.symbols.erase(symbol->first);
    machine.symbols.erase(symbol);
  }
  delete module;
}

void __cudaRegisterFunction() {}

void __cudaRegisterHostVar() {}

void __cudaRegisterVar(void** module, char* twin, char* /*address*/, const char* name,
                       int /*is_extern*/, std::size_t size, int /*is_constant*/,
                       int /*is_global*/) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  Machine::Symbol& symbol =
      machine.symbols.try_emplace(twin, Machine::Symbol{name, size, module}).first->second;
  // With separate compilation, each file that uses a symbol registers it.
  if (symbol.name != name) {
    std::fprintf(stderr, "stand-in: '%s' and '%s' are registered at one host address\n",
                 symbol.name.c_str(), name);
    std::abort();
  }
  symbol.size = std::max(symbol.size, size);
}

void __cudaRegisterManagedVar(void** /*module*/, void** pointer, char* /*address*/,
                              const char* /*name*/, int /*is_extern*/, std::size_t size,
                              int /*is_constant*/, int /*is_global*/) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  if (machine.device_count == 0 || *pointer != nullptr) return;
  *pointer = std::memset(machine.allocate(size, Allocation::Kind::managed, nullptr), 0, size);
}

char __cudaInitModule(void** /*module*/) { return cudaFree(nullptr) == cudaSuccess ? 1 : 0; }

/// cuctor's link flags name this function, which pulls in the whole of the static library.
cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* /*status*/) {
  return static_cast<cudaError_t>(
      cuGetProcAddress_v2(name, function, static_cast<int>(version), flags, nullptr));
}

cudaError_t cudaGetSymbolAddress(void** address, const void* twin) {
  return symbol_call(__func__, twin, 0, 0, [&](Machine&, void* start) {
    *address = start;
    return cudaSuccess;
  });
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* twin) {
  return symbol_call(__func__, twin, 0, 0, [&](Machine& machine, void*) {
    *size = machine.symbols.at(twin).size;
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyToSymbol(const void* twin, const void* from, std::size_t size,
                               std::size_t offset, cudaMemcpyKind /*kind*/) {
  return write_symbol(__func__, twin, from, size, offset, nullptr);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* twin, const void* from, std::size_t size,
                                    std::size_t offset, cudaMemcpyKind /*kind*/,
                                    cudaStream_t stream) {
  return write_symbol(__func__, twin, from, size, offset, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* twin, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind /*kind*/) {
  return read_symbol(__func__, to, twin, size, offset, nullptr);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* twin, std::size_t size,
                                      std::size_t offset, cudaMemcpyKind /*kind*/,
                                      cudaStream_t stream) {
  return read_symbol(__func__, to, twin, size, offset, stream);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared,
                                       cudaStream_t* stream) {
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(configuration.grid, configuration.block, configuration.shared, configuration.stream);
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t /*shared*/, cudaStream_t stream) {
  return launch(__func__, kernel, grid, block, arguments, stream);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t /*shared*/, cudaStream_t stream) {
  return launch(__func__, kernel, grid, block, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        std::size_t /*shared*/, cudaStream_t stream) {
  return launch(__func__, kernel, grid, block, arguments, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (config == nullptr) return cudaErrorInvalidValue;
  return launch(__func__, kernel, config->gridDim, config->blockDim, arguments, config->stream);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    stream = machine.resolve(stream);
    stream->capture = &machine.graphs.emplace_back();
    stream->is_capture_valid = true;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    stream = machine.resolve(stream);
    *graph = std::exchange(stream->capture, nullptr);
    return stream->is_capture_valid ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    *graph = &machine.graphs.emplace_back();
    return cudaSuccess;
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, std::size_t* count) {
  *count = graph->nodes.size();
  return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* /*node*/, cudaGraph_t graph,
                                   const cudaGraphNode_t* /*dependencies*/, std::size_t /*count*/,
                                   const cudaKernelNodeParams* launch) {
  return context_call(__func__, [&](Machine& machine, CUcontext context) {
    if (graph == nullptr) return cudaErrorInvalidValue;
    graph->nodes.push_back(machine.bind_launch(launch->func,
                                               count_threads(launch->gridDim, launch->blockDim),
                                               launch->kernelParams, context));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* /*node*/, cudaGraph_t graph,
                                             const cudaGraphNode_t* /*dependencies*/,
                                             std::size_t /*count*/, void* to, const void* twin,
                                             std::size_t size, std::size_t offset,
                                             cudaMemcpyKind kind) {
  return symbol_call(__func__, twin, offset, size, [&](Machine&, const void* from) {
    if (kind != cudaMemcpyDeviceToHost) return cudaErrorInvalidMemcpyDirection;
    graph->nodes.emplace_back([=] { std::memcpy(to, from, size); });
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *executable = reinterpret_cast<cudaGraphExec_t>(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    if (executable == nullptr) return cudaErrorInvalidValue;
    return machine.submit(stream, [executable] {
      for (const Work& node : reinterpret_cast<cudaGraph_t>(executable)->nodes) node();
    });
  });
}

// A null stream is always the legacy one here.
#define STAND_IN_ALIAS(name, suffix) decltype(name) name##suffix __attribute__((alias(#name)))
STAND_IN_ALIAS(__cudaLaunchKernel, _ptsz);
STAND_IN_ALIAS(cudaGraphLaunch, _ptsz);
STAND_IN_ALIAS(cudaLaunchCooperativeKernel, _ptsz);
STAND_IN_ALIAS(cudaLaunchKernel, _ptsz);
STAND_IN_ALIAS(cudaLaunchKernelExC, _ptsz);
STAND_IN_ALIAS(cudaMemcpyFromSymbol, _ptds);
STAND_IN_ALIAS(cudaMemcpyFromSymbolAsync, _ptsz);
STAND_IN_ALIAS(cudaMemcpyToSymbol, _ptds);
STAND_IN_ALIAS(cudaMemcpyToSymbolAsync, _ptsz);
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
