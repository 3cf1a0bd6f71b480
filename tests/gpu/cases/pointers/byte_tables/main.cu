// A pointer to bytes leads to a table, which does not end at its first zero.
#include <array>

#include "expect.cuh"

using Byte = unsigned char;

constexpr std::array<Byte, 4> in_array = {7, 0, 0, 1};
const struct {
  Byte bytes[4];
} in_struct = {{7, 0, 0, 2}};
extern const Byte of_unknown_size[] = {7, 0, 0, 3};

struct Decoder {
  const Byte* table;
  explicit Decoder(const Byte* table) : table(table) {}
};

__constant__ Decoder known[] = {Decoder(in_array.data()), Decoder(in_struct.bytes)};

__global__ void check() { assert(known[0].table[3] == 1 && known[1].table[3] == 2); }

void check_others();

int main() {
  RUN(check);
  check_others();
}
