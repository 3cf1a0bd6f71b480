#include "expect.cuh"

extern const unsigned char of_unknown_size[];

__constant__ const unsigned char* table = of_unknown_size;

__global__ void check_table() { assert(table[3] == 3); }

void check_others() { RUN(check_table); }
