// The passes number their files differently, and the code that needs an edit is in a later one.
#ifndef __CUDA_ARCH__
#include <thread>
#endif
#include "made_from_values.cu"
