// A stream calls the program's own code, which launches while a reference is held.
#include <ostream>

#include "expect.cuh"

static int flushes;
__global__ void count() { ++flushes; }

struct Sink : std::streambuf {
  int sync() override {
    RUN(count);
    return 0;
  }
};

void flush(std::ostream& out) {
  const int& held = flushes;
  out.flush();
  SAME(held, 1);
}

int main() {
  Sink sink;
  std::ostream out(&sink);
  flush(out);
}
