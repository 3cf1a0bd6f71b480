// What generated programs use. It builds as CUDA, and as plain C++ with ORACLE defined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#ifdef ORACLE
#include "oracle.h"
#else
#include <cuda_runtime.h>
#define LAUNCH(kernel) kernel<<<1, 1, 0, launch_stream>>>
#endif

#ifndef FOLLOW
/// Marks a pointer that is about to be followed.
#define FOLLOW(pointer) (pointer)
#ifdef STAND_IN
/// Marks a call through a stored pointer, which an emulated kernel cannot make.
#define DISPATCH(call) ((call) & 0)
#else
#define DISPATCH(call) (call)
#endif
#endif

#define PORTABLE __host__ __device__ inline
#define OUT_OF_LINE __host__ __device__ inline __attribute__((noinline))

/// Where two such calls through one pointer are inlined in a row, ptxas 13.0 can make the second
/// jump to the address that stands for null.
OUT_OF_LINE unsigned call_unless_null(unsigned (*function)(unsigned), unsigned n) {
  return function ? function(n) : 0;
}

// Sinks for the numbers in an object.

struct Log {
  static constexpr int capacity = 1024;

  int count;
  int object;
  struct {
    int object;
    unsigned value;
  } entries[capacity];

  PORTABLE Log& about(int number) { return object = number, *this; }
  OUT_OF_LINE void add(unsigned value) {
    if (count < capacity) entries[count++] = {object, value};
  }
};

struct Hash {
  unsigned hash;
  PORTABLE void add(unsigned value) { hash = hash * 31 + value; }
};

template <class Out>
PORTABLE void show(Out& out, long long number) {
  out.add(static_cast<unsigned>(number));
}

template <class Out, class T>
PORTABLE auto show(Out& out, const T& object) -> decltype(object.list(out)) {
  object.list(out);
}

template <class Out, class T, int Count>
PORTABLE void show(Out& out, const T (&items)[Count]) {
  for (const T& item : items) show(out, item);
}

// Defined in harness.cpp, where cuctor cannot see them.

extern cudaStream_t launch_stream;
/// The seed of the program whose code is running.
extern long current_program;

/// False for a program that this process leaves out. Its constructors still run, but store no
/// pointer, so that it cannot stop the others.
bool is_live(long seed);
Log* new_log(const char* title);
void wait();
void require(cudaError_t status);

unsigned load_elsewhere(const unsigned* from);
void store_elsewhere(unsigned* to, unsigned value);
void keep_elsewhere(unsigned* pointer);
void add_to_kept(unsigned value);

/// Adds a program. Every `prepare` runs before the process's first launch.
struct Entry {
  Entry(long seed, void (*prepare)(), void (*run)(), bool has_own_stream);
};

/// Stands on both sides of a program's globals, to tell whose constructor or destructor crashed.
struct Boundary {
  long seed;
  explicit Boundary(long seed) : seed(seed) { current_program = seed; }
  ~Boundary() { current_program = seed; }
};

// Routes to an object.

template <class T>
PORTABLE unsigned digest(const T& object) {
  Hash out{7};
  show(out, object);
  return out.hash;
}

template <class T>
PORTABLE unsigned digest_as(const void* object) {
  return digest(*static_cast<const T*>(object));
}

template <class Base>
OUT_OF_LINE unsigned area_as(const Base& shape) {
  return shape.area();
}

template <class T>
PORTABLE const T& larger(const T& a, const T& b) {
  return a < b ? b : a;
}

template <class T>
PORTABLE void assign(T& to, T value) {
  to = value;
}

PORTABLE unsigned call(unsigned (*function)()) { return function(); }

PORTABLE void store(void* to, unsigned value) { *static_cast<unsigned*>(to) = value; }

PORTABLE unsigned checksum(const void* data, std::size_t size) {
  unsigned sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum = sum * 3 + static_cast<const unsigned char*>(data)[i];
  return sum;
}

PORTABLE void scramble(void* data, std::size_t size, unsigned key) {
  for (std::size_t i = 0; i < size; ++i) static_cast<unsigned char*>(data)[i] ^= key | 1;
}

template <class T>
void pack(unsigned char* to, const T& value) {
  memcpy(to, &value, sizeof value);
}

template <class T>
PORTABLE T unpack(const unsigned char* from) {
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}

// Values.

inline unsigned at_run_time(unsigned value) { return value + 1; }

PORTABLE double difference_of_squares(unsigned n) {
  // They are equal, which no compiler notices.
  const float a = 0.1F * static_cast<float>(n % 7 + 1);
  const float b = 0.1F * static_cast<float>((n / 8 + n % 8) % 7 + 1);
  return a * a - b * b;
}

PORTABLE double lost_in_long_double(unsigned n) {
  const double big = 1e17 + 64 * (n % 7);
  const long double sum = big + static_cast<long double>(1);
  return static_cast<double>(sum - big) - 1;
}

// Types.

struct Pair {
  unsigned first, second;

  template <class Out>
  PORTABLE void list(Out& out) const {
    show(out, first), show(out, second);
  }
};

struct Node {
  unsigned value;
  Node* next;
};

struct Registry {
  const unsigned* items[6];
  unsigned count;

  PORTABLE void add(const unsigned* item) {
    if (count < 6) items[count++] = item;
  }

  template <class Out>
  PORTABLE void list(Out& out) const {
    show(out, count);
    for (unsigned i = 0; i < count; ++i) show(out, *FOLLOW(items[i]));
  }
};
