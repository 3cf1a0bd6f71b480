// The program in which cuctor evaluates initializers at build time. It is linked with the user's
// translation unit, less that unit's `main` and the constructors of its globals.
//
//     probe SECONDS BYTES_OF_MEMORY LIST
//
// LIST is a file of "index size" lines. Each of those objects is constructed in turn, and its bytes
// go to standard output. A constructor that takes more processor time is ended by SIGPROF.
#pragma once

#include <sys/resource.h>
#include <sys/time.h>

#include <cstdio>
#include <cstdlib>

/// Constructs an object and returns its address. The user's translation unit defines it.
extern "C" void* cuctor_probe(unsigned index);

// NOLINTNEXTLINE(bugprone-reserved-identifier,misc-definitions-in-headers): a program in a header.
extern "C" int __wrap_main(int argc, char** argv) {
  std::FILE* list = argc == 4 ? std::fopen(argv[3], "r") : nullptr;
  if (list == nullptr) return EXIT_FAILURE;
  const rlim_t bytes = std::strtoull(argv[2], nullptr, 10);
  const rlimit memory{bytes, bytes};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_DATA, &memory);
  setrlimit(RLIMIT_CORE, &no_core);
  const itimerval limit{{0, 0}, {std::strtol(argv[1], nullptr, 10), 0}};

  for (char line[64]; std::fgets(line, sizeof line, list) != nullptr;) {
    char* rest = nullptr;
    const auto index = static_cast<unsigned>(std::strtoul(line, &rest, 10));
    const std::size_t size = std::strtoull(rest, nullptr, 10);
    setitimer(ITIMER_PROF, &limit, nullptr);
    if (std::fwrite(cuctor_probe(index), 1, size, stdout) != size || std::fflush(stdout) != 0) {
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
