// A C program with no CUDA runtime of its own: loads a plug-in twice, and prints what it reads.

#include <cuctor/cuctor.h>  // Only to show that it is C.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  // Without position-independent code, this makes a stub of the program the address of dlclose.
  int (*volatile unload)(void*) = dlclose;
  for (int round = 0; argc == 2 && round != 2; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == NULL) return puts(dlerror()), 1;
    ((const void* (*)(void))dlsym(plugin, "get_kernel"))();
    printf("%d ", ((int (*)(void))dlsym(plugin, "launch_own_kernel"))());
    if (unload(plugin) != 0 || dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL) return 1;
  }
  return 0;
}
