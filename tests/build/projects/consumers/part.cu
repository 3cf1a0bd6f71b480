#include <cuctor/marks.h>

int constructed;

struct Gain {
  int value;
  explicit Gain(int half) : value(constructed = 2 * half) {}
};

__constant__ Gain gain(21);

extern "C" int read_part() { return constructed; }
