// With plugin.cu, a whole program. It uses the GPU only if it is given an argument.

#include <cstdio>

extern "C" const void* get_kernel();
extern "C" int launch_own_kernel();
extern "C" void forbid_cuda_calls();

int main(int argc, char** /*argv*/) {
  get_kernel();
  std::printf("%d", argc > 1 ? launch_own_kernel() : 0);
  forbid_cuda_calls();
}
