template <class T>
__device__ T total = T(1);

void add();
