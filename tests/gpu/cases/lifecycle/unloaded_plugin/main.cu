// A plug-in that has had a copy of the program's global takes nothing along when it is unloaded.
// build: $NVCC -shared -Xcompiler -fPIC plugin.cu -o "$OUT/plugin.so"
// build: $NVCC main.cu report.cpp -Xlinker --export-dynamic-symbol=steps -ldl -o "$OUT/program"
#include <dlfcn.h>

#include "expect.cuh"

int steps = 0;
int reported();

__global__ void advance() { ++steps; }

int main() {
  void* plugin = dlopen("./plugin.so", RTLD_NOW);
  assert(plugin != nullptr);
  dlclose(plugin);
  RUN(advance);
  SAME(reported(), 1);
}
