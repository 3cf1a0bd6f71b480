extern int steps;

__global__ void read_steps(int* out) { *out = steps; }
