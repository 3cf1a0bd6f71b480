// Clang unloads a plug-in's kernels before its globals are destroyed. Device destructors still run.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I../.. -shared -fPIC plugin.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/plugin.so"
// build: cc main.c -ldl -o "$OUT/program"
// prints: lamp 3 is off
#include "expect.cuh"

struct Lamp {
  int number;
  __device__ Lamp() : number(3) {}
  __device__ ~Lamp() { printf("lamp %d is off\n", number); }
};

__device__ Lamp lamp;

__global__ void check() { SAME(lamp.number, 3); }

extern "C" void use_lamp() { RUN(check); }
