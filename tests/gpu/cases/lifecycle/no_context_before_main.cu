// Nothing touches the GPU before the program does, so it can still fork or
// choose its device.
#include <sys/wait.h>
#include <unistd.h>

#include "gain.cuh"

int main() {
  const pid_t child = fork();
  if (child == 0) {
    RUN(expect_gain, 42);
    return 0;
  }
  int outcome = 1;
  waitpid(child, &outcome, 0);
  assert(outcome == 0);
  RUN(expect_gain, 42);
}
