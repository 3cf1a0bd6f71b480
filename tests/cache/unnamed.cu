#include <unnamed.h>

BOTH int loop() {
  int sum = 0;
  for (int each : Range<int>()) sum += each;
  return sum;
}
BOTH int bind() {
  auto [only] = Range<int>();
  return only;
}

__constant__ int looped = loop();
__constant__ int bound = bind();
__constant__ bool compared = Range<int>() < Range<int>();
__constant__ Special<3, int> special;
__constant__ Heir<int> inherited(1);
__constant__ int found = Plain() + 1.0f;
__constant__ Packed<int> packed;

__device__ int written;
struct Writer {
  BOTH static void write() { written = 1; }
};
template struct Exported<Writer>;
