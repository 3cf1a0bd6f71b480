// nvcc alone takes this file, and makes the kernel a trap.
// flags: --expt-relaxed-constexpr
#include "expect.cuh"

constexpr int days[3] = {31, 28, 31};
constexpr int days_in(int month) { return days[month]; }

__global__ void check(int month) { SAME(days_in(month), 28); }

int main() { RUN(check, 1); }
