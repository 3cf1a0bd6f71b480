// Two objects share one table from make_shared. A kernel writes it by one, and the host reads by the other.
#include <memory>

#include "expect.cuh"

struct Bins {
  int counts[4] = {1, 2, 3, 4};
};

struct View {
  std::shared_ptr<Bins> owner;
  Bins* bins;
  explicit View(std::shared_ptr<Bins> given) : owner(given), bins(given.get()) {}
};

__constant__ View writer(std::make_shared<Bins>());
__constant__ View reader(writer.owner);

__global__ void count() {
  writer.bins->counts[2] += 10;
  SAME(reader.bins->counts[2], 13);
}

int main() {
  RUN(count);
  SAME(reader.bins->counts[2], 13);
}
