#include <dlfcn.h>

#include <cstdio>

int main() {
  void* module = dlopen(MODULE, RTLD_NOW);
  if (!module) {
    std::puts(dlerror());
    return 1;
  }
  std::printf("%d\n", reinterpret_cast<int (*)(int*)>(dlsym(module, "read_module"))(nullptr));
}
