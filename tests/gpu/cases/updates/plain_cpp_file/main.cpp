// A plain C++ file writes and reads plain, constructed and inline objects, and never waits.
#undef NDEBUG
#include <cassert>

#include "shared.h"

int main() {
  params.cells = 64;
  step();
  assert(steps == 1 && stats.hits == 65 && totals.hits == 11);
  params.cells = 2;
  steps = 0;
  stats.hits = 1;
  step();
  assert(steps == 1 && stats.hits == 3 && totals.hits == 21);
  assert(read_by_hand() == 9);
}
