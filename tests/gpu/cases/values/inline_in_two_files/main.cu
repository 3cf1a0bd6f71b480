// An inline object in a header that two files use, without -rdc, is constructed once, and the
// kernels of both files see that one value.
#include "ticket.cuh"

static __global__ void check() { assert(ticket.number == 1); }

int main() {
  assert(tickets_issued == 1);
  RUN(check);
  check_in_other_file();
}
