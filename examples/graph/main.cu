// A road map is built on the host from std::vector and plain pointers, cycles included, and walked
// on the device. cuctor copies what the vectors own, and the pointers follow.
#include <climits>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <stdexcept>
#include <vector>

constexpr int max_towns = 32;

// How a kernel reads a vector in C++17, where the vector's own members are host functions.
template <class T>
class Span {
 public:
  Span() = default;
  explicit Span(const std::vector<T>& items) : begin_(items.data()), end_(begin_ + items.size()) {}
  __device__ const T* begin() const { return begin_; }
  __device__ const T* end() const { return end_; }

 private:
  const T* begin_ = nullptr;
  const T* end_ = nullptr;
};

struct Town;

struct Road {
  const Town* to;
  int length;
};

struct Town {
  const char* name;
  std::vector<Road> owned_roads;
  Span<Road> roads;
};

class Map {
 public:
  struct Link {
    const char* from;
    const char* to;
    int length;
  };

  Map(std::initializer_list<Link> links) {
    owned_towns_.reserve(max_towns);  // Roads point at towns, which therefore must not move.
    for (const Link& link : links) {
      Town& from = town(link.from);
      Town& to = town(link.to);
      from.owned_roads.push_back({&to, link.length});
      to.owned_roads.push_back({&from, link.length});
    }
    for (Town& town : owned_towns_) town.roads = Span<Road>(town.owned_roads);
    towns_ = Span<Town>(owned_towns_);
  }

  __device__ Span<Town> towns() const { return towns_; }

 private:
  Town& town(const char* name) {
    for (Town& town : owned_towns_) {
      if (std::strcmp(town.name, name) == 0) return town;
    }
    if (owned_towns_.size() == max_towns) throw std::length_error("too many towns");
    return owned_towns_.emplace_back(Town{name, {}, {}});
  }

  std::vector<Town> owned_towns_;
  Span<Town> towns_;
};

__constant__ Map map{{"Harbour", "Mill", 7},  {"Harbour", "Market", 9}, {"Harbour", "Tower", 16},
                     {"Mill", "Market", 10},  {"Mill", "Quarry", 15},   {"Market", "Tower", 3},
                     {"Market", "Quarry", 8}, {"Quarry", "Summit", 6},  {"Tower", "Summit", 13}};

// Bellman-Ford from the first town, with a thread for each town.
__global__ void print_distances() {
  __shared__ int distances[max_towns];
  const Town* towns = map.towns().begin();
  const auto count = map.towns().end() - towns;
  const int self = static_cast<int>(threadIdx.x);

  int best = self == 0 ? 0 : INT_MAX / 2;
  for (int round = 0; round < count; ++round) {
    distances[self] = best;
    __syncthreads();
    if (self < count) {
      for (const Road& road : towns[self].roads) {
        best = min(best, distances[road.to - towns] + road.length);
      }
    }
    __syncthreads();
  }
  if (self > 0 && self < count) printf("%s to %s: %d\n", towns[0].name, towns[self].name, best);
}

int main() {
  print_distances<<<1, max_towns>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "graph: %s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
