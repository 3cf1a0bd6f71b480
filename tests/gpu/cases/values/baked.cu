// flags: -std=c++20
// cuctor: --bake
// Baking changes no value.
#include "expect.cuh"

// What a later initializer writes through a byte pointer is part of the object's value.
namespace filled_as_bytes {
struct Key { unsigned word; Key() : word(1) {} };
__constant__ Key key;
int scramble(void* data, int size) { for (int i = 0; i < size; ++i) static_cast<unsigned char*>(data)[i] ^= 0x10; return size; }
__constant__ int key_size = scramble(&key, sizeof key);
__global__ void check() { SAME(key_size, 4); SAME(key.word, 0x10101011); }

void run() { RUN(check); }
}  // namespace filled_as_bytes

// In C++20 a base with a defaulted constructor lends its tail padding to the derived class. A
// member that lives there keeps its value when the object is baked.
namespace tail_padding {
struct Header {
  int id;
  char kind;
  Header() = default;
};

struct Packet : Header {
  char priority;
  int length;
  Packet() { id = 1, kind = 2, priority = 3, length = 4; }
};

__constant__ Packet packet;

__global__ void check() {
  assert(packet.id == 1 && packet.kind == 2);
  assert(packet.priority == 3);
  assert(packet.length == 4);
}

void run() { RUN(check); }
}  // namespace tail_padding

int main() {
  filled_as_bytes::run();
  tail_padding::run();
}
