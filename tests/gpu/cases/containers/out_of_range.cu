// What would throw on the host stops the kernel.
// aborts: bad_optional_access
#include <optional>

#include "expect.cuh"

static std::optional<int> limit;

__global__ void read() { printf("%d\n", limit.value()); }

int main() { RUN(read); }
