#include "expect.cuh"
#include "mesh.h"

__global__ void expect(const Mesh* const* slot) { SAME((*slot)->indices[2], 6); }

void render(const Mesh* const* slot) { RUN(expect, slot); }
