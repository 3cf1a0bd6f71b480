// Runs the programs that are linked with it, but for those whose seeds are in $SKIP, and prints
//
//     begin SEED
//     TITLE OBJECT: VALUE...     for each object in each log
//     end SEED
//
// A process that dies says "died in SEED" first, with -1 if no program's code was running.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "prelude.h"

cudaStream_t launch_stream;
long current_program = -1;

/// Launches an empty kernel.
void first_launch();

namespace {

struct Program {
  long seed;
  void (*prepare)();
  void (*run)();
  bool has_own_stream;
};

std::vector<Program>& programs() {
  static std::vector<Program> all;
  return all;
}

constexpr std::size_t log_count = 128;
Log* logs;
std::vector<const char*> titles;
unsigned* kept;

void report_death(int signal) {
  dprintf(STDOUT_FILENO, "\ndied in %ld\n", current_program);
  _exit(128 + signal);
}

__attribute__((constructor(101))) void watch_for_death() {
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    std::signal(signal, report_death);
  }
  alarm(120);
}

void print_logs() {
  for (std::size_t i = 0; i < titles.size(); ++i) {
    int object = -1;
    for (int k = 0; k < logs[i].count; ++k) {
      const auto& entry = logs[i].entries[k];
      if (entry.object != object) std::printf("\n%s %d:", titles[i], object = entry.object);
      std::printf(" %u", entry.value);
    }
  }
  titles.clear();
}

#ifdef ORACLE
void set_up() { logs = new Log[log_count]; }
void choose_stream(bool /*is_own*/) {}
#else
void set_up() { require(cudaMallocHost(&logs, log_count * sizeof(Log))); }

void choose_stream(bool is_own) {
  static cudaStream_t own;
  if (own == nullptr) require(cudaStreamCreate(&own));
  launch_stream = is_own ? own : nullptr;
}
#endif

}  // namespace

#ifdef ORACLE
void require(cudaError_t /*status*/) {}
void wait() {}
#else
void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorName(status));
  std::abort();
}

void wait() {
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}
#endif

bool is_live(long seed) {
  char* rest = std::getenv("SKIP");
  while (rest != nullptr && *rest != '\0') {
    const char* start = rest;
    if (std::strtol(start, &rest, 10) == seed) return false;
    if (rest == start) break;
  }
  return true;
}

Log* new_log(const char* title) {
  if (titles.size() == log_count) std::abort();
  Log* log = &logs[titles.size()];
  titles.push_back(title);
  log->count = 0;
  return log;
}

unsigned load_elsewhere(const unsigned* from) { return *from; }
void store_elsewhere(unsigned* to, unsigned value) { *to = value; }
void keep_elsewhere(unsigned* pointer) { kept = pointer; }
void add_to_kept(unsigned value) { *kept += value; }

Entry::Entry(long seed, void (*prepare)(), void (*run)(), bool has_own_stream) {
  if (is_live(seed)) programs().push_back({seed, prepare, run, has_own_stream});
}

int main() {
  for (const Program& program : programs()) {
    current_program = program.seed;
    program.prepare();
  }
  // This may build any program's objects, so a crash in it must not be blamed on the first.
  current_program = -1;
  set_up();
  first_launch();
  wait();
  for (const Program& program : programs()) {
    current_program = program.seed;
    choose_stream(program.has_own_stream);
    program.run();
    wait();
    std::printf("begin %ld", program.seed);
    print_logs();
    std::printf("\nend %ld\n", program.seed);
    std::fflush(stdout);
  }
  current_program = -1;
}
