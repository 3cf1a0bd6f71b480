// CUDA follows the pointers in some of its arguments, and keeps others.
#include "expect.cuh"

static int count, copied, ticks;
static float grid[2][2][2];
alignas(4096) static int mapped[1024];

__global__ void produce(int* to, int value) { *to = count = value; }
__global__ void consume(int value) { SAME(value, 7); }
__global__ void check(int expected) { assert(copied == expected && ticks == expected); }
__global__ void check_others(float last, int first) { assert(grid[1][1][1] == last && mapped[0] == first); }

void run_graph(int* on_device) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t program;
  const cudaHostNodeParams tick{[](void* at) { ++*static_cast<int*>(at); }, &ticks};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, &copied, on_device, 4, cudaMemcpyDeviceToHost));
  CHECK(cudaGraphAddHostNode(&node, graph, nullptr, 0, &tick));
  CHECK(cudaGraphInstantiate(&program, graph, 0));
  for (int step = 1; step != 4; ++step) {
    RUN(produce, on_device, step);
    CHECK(cudaGraphLaunch(program, nullptr));
    CHECK(cudaDeviceSynchronize());
    RUN(check, step);
  }
}

int main() {
  int *on_device, *alias;
  CHECK(cudaMalloc(&on_device, sizeof grid));
  run_graph(on_device);

  RUN(produce, on_device, 7);
  void* arguments[] = {&count};
  CHECK(cudaLaunchKernel((void*)consume, 1, 1, arguments, 0, nullptr));

  CHECK(cudaHostRegister(mapped, sizeof mapped, cudaHostRegisterMapped));
  CHECK(cudaHostGetDevicePointer(&alias, mapped, 0));
  RUN(check_others, 0, 0);
  RUN(produce, alias, 5);
  float source[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {source, 8, 2, 2};
  copy.dstPtr = {grid, 8, 2, 2};
  copy.extent = {8, 2, 2};
  copy.kind = cudaMemcpyHostToHost;
  CHECK(cudaMemcpy3D(&copy));
  RUN(check_others, 8, 5);
}
