// build: { cat main.cu; echo '// Nothing here names __CUDA_ARCH__.'; } >"$OUT/commented.cu"
// build: strategy() { "$CUCTOR" --list=json "$1" -- -arch="$CUDAARCH" -I../.. | grep -o '"strategy": *"[a-z]*"'; }
// build: plain=$(strategy main.cu)
// build: commented=$(strategy "$OUT/commented.cu")
// build: [ "$plain" = "$commented" ] || { echo "without the comment $plain, with it $commented"; exit 1; }
// build: $NVCC main.cu -o "$OUT/program"
// A comment never changes how an object is built. The build adds one to a copy of this
// file, and both must be listed with the same strategy.
#include <nv/target>

#include "expect.cuh"

struct Stages {
  int count;
  __host__ __device__ Stages() {
#ifdef NV_TARGET_MINIMUM_SM_INTEGER
    count = 4;
#else
    count = 1;
#endif
  }
};

__constant__ Stages stages;

__global__ void check() { assert(stages.count == Stages().count); }

int main() { RUN(check); }
