// The toolkit's libraries beside a constructed object. It has no golden, and takes long to build.
#include <cooperative_groups.h>
#include <curand_kernel.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/array>

#include "fixtures/expect.cuh"

__constant__ cuda::std::array<Twice, 2> weights{{1, 2}};

__global__ void sum(int* totals) {
  using Reduce = cub::BlockReduce<int, 32>;
  __shared__ Reduce::TempStorage scratch;
  const unsigned rank = cooperative_groups::this_thread_block().thread_rank();
  curandState state;
  curand_init(1, rank, 0, &state);
  const int total = Reduce(scratch).Sum(weights[rank % 2].value * (curand_uniform(&state) > 0));
  if (rank == 0) cuda::atomic_ref<int>(totals[blockIdx.x]).fetch_add(total);
}

int main() {
  thrust::device_vector<int> totals(2);
  sum<<<2, 32>>>(totals.data().get());
  assert(thrust::reduce(totals.begin(), totals.end()) == 192);
}
