// What nvcc alone allows such a file goes on working.
#include "shared.h"

int read_by_hand() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, &by_hand, sizeof value);
  return value;
}
