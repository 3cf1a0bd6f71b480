#include <dlfcn.h>

int main(void) {
  void* plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin) return 1;
  ((void (*)(void))dlsym(plugin, "use_lamp"))();
  return dlclose(plugin);
}
