// A road map is built on the host from std::vector and plain pointers, cycles included, and walked
// on the device as it is written. cuctor copies what the containers own, and the pointers follow.
#include <climits>
#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int max_towns = 32;

struct Town;

struct Road {
  const Town* to;
  int length;
};

struct Town {
  std::string name;
  std::vector<Road> roads;
};

class Map {
 public:
  struct Link {
    const char* from;
    const char* to;
    int length;
  };

  Map(std::initializer_list<Link> links) {
    towns_.reserve(max_towns);  // Roads point at towns, which therefore must not move.
    for (const Link& link : links) {
      Town& from = town(link.from);
      Town& to = town(link.to);
      from.roads.push_back({&to, link.length});
      to.roads.push_back({&from, link.length});
    }
  }

  __device__ const std::vector<Town>& towns() const { return towns_; }

 private:
  Town& town(const char* name) {
    for (Town& town : towns_) {
      if (town.name == name) return town;
    }
    if (towns_.size() == max_towns) throw std::length_error("too many towns");
    return towns_.emplace_back(Town{name, {}});
  }

  std::vector<Town> towns_;
};

__constant__ Map map{{"Harbour", "Mill", 7},  {"Harbour", "Market", 9}, {"Harbour", "Tower", 16},
                     {"Mill", "Market", 10},  {"Mill", "Quarry", 15},   {"Market", "Tower", 3},
                     {"Market", "Quarry", 8}, {"Quarry", "Summit", 6},  {"Tower", "Summit", 13}};

// Bellman-Ford from the first town, with a thread for each town.
__global__ void print_distances() {
  __shared__ int distances[max_towns];
  const std::vector<Town>& towns = map.towns();
  const int count = static_cast<int>(towns.size());
  const int self = static_cast<int>(threadIdx.x);

  int best = self == 0 ? 0 : INT_MAX / 2;
  for (int round = 0; round < count; ++round) {
    distances[self] = best;
    __syncthreads();
    if (self < count) {
      for (const Road& road : towns[self].roads) {
        best = min(best, distances[road.to - towns.data()] + road.length);
      }
    }
    __syncthreads();
  }
  if (self > 0 && self < count)
    printf("%s to %s: %d\n", towns[0].name.c_str(), towns[self].name.c_str(), best);
}

int main() {
  print_distances<<<1, max_towns>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "graph: %s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}
