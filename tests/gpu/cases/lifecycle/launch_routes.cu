// Every route to a kernel is the first use of a fresh context.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "gain.cuh"

struct ExpectGain {
  __device__ void operator()(int) const { assert(gain.value == 42); }
};

void finish() {
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaDeviceReset());
}

void launch(cudaGraph_t graph) {
  size_t nodes = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  assert(nodes == 1);
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, nullptr));
}

int main() {
  float wanted = 42;
  void* arguments[] = {&wanted};
  void* kernel = reinterpret_cast<void*>(expect_gain);

  CHECK(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr));
  finish();

  CHECK(cudaLaunchCooperativeKernel(kernel, 1, 1, arguments, 0, nullptr));
  finish();

  cudaLaunchConfig_t config = {};
  config.gridDim = config.blockDim = 1;
  CHECK(cudaLaunchKernelEx(&config, expect_gain, wanted));
  finish();

  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), 8, ExpectGain());
  finish();

  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams parameters = {kernel, 1, 1, 0, arguments, nullptr};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  launch(graph);
  finish();

  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  expect_gain<<<1, 1, 0, stream>>>(42);
  CHECK(cudaStreamEndCapture(stream, &graph));
  launch(graph);
  finish();
}
