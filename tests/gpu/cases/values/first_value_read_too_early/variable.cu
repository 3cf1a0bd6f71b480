__device__ int limit = 5;
