// flags: -rdc=true
// aborts: 'limit': a global's initializer named it before CUDA had loaded its value
// Only the device has a plain variable's first value, and nothing here would ever use CUDA.
extern __device__ int limit;

static const int twice = 2 * limit;

int main() { return twice == 10 ? 0 : 1; }
