// build: $NVCC -shared -Xcompiler -fPIC plugin.cu -o "$OUT/libplugin.so"
// build: cc main.c -o "$OUT/program" -ldl
// A host that knows nothing of CUDA loads, unloads and reloads a library.
#undef NDEBUG
#include <assert.h>
#include <dlfcn.h>

int main(void) {
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen("./libplugin.so", RTLD_NOW);
    assert(library);
    ((void (*)(void))dlsym(library, "check_gain"))();
    assert(dlclose(library) == 0);
  }
  return 0;
}
