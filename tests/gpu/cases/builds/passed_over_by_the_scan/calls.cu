// This file has no device variable, and nvcc would drop the call in the header without a word.
#include <library.h>

__global__ void raise_to(int* value, int least) { *value = larger(*value, least); }
