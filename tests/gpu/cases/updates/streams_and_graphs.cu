// Changes keep their order among launches. The first launch of all is a captured one.
#include <initializer_list>

#include "expect.cuh"

// A graph's kernels see the value that the host has when the graph is launched.
namespace graph_replay {
struct Gain {
  int value;
  Gain() : value(1) {}
};

__constant__ Gain gain;
__device__ int total;

__global__ void add() { total += gain.value; }

void run() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, stream>>>();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&replay, graph, 0));
  for (int value : {1, 10, 100}) {
    gain.value = value;
    CHECK(cudaGraphLaunch(replay, stream));
  }
  int sum = 0;
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  assert(sum == 111);
}
}  // namespace graph_replay

// Each launch sees the value that the host had when it launched, though nothing
// waits in between, and though an earlier kernel in another stream is still running.
namespace every_step {
struct Clock {
  int step;
  Clock() : step(-1) {}
};

__constant__ Clock now;

__global__ void record(int* seen, long long delay, int zero) {
  const long long start = clock64();
  while (clock64() - start < delay) {}
  *seen = (&now.step)[zero * (clock64() & 1)];  // An index that keeps the load after the loop.
}

void run() {
  const int steps = 200;
  int *seen, host[steps];
  cudaStream_t streams[2];
  CHECK(cudaMalloc(&seen, sizeof host));
  for (cudaStream_t& stream : streams)
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int i = 0; i < steps; ++i) {
    now.step = i;
    record<<<1, 1, 0, streams[i < 100 ? 0 : i % 2]>>>(seen + i, i % 2 ? 0 : 400000, 0);
  }
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(host, seen, sizeof host, cudaMemcpyDeviceToHost));
  for (int i = 0; i < steps; ++i) assert(host[i] == i);
}
}  // namespace every_step

int main() {
  graph_replay::run();
  every_step::run();
}
