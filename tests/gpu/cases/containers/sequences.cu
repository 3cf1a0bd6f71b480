// Kernels use sequences as written, in C++17 and with no flag.
// flags: -Werror all-warnings
#include <algorithm>
#include <array>
#include <complex>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expect.cuh"

struct Tree {
  int value;
  std::list<Tree> children;
};

class Catalog {
  struct Species {
    std::string name;
    std::vector<float> levels;
  };

 public:
  std::vector<Species> species{{"argon", {1, 2, 3}}, {"a name too long to lie in place", {}}};
  std::map<int, Species> by_number{{18, species[0]}};
  std::vector<bool> bits{true, false, true};
  std::array<std::list<std::string>, 2> words{{{"one", "a word too long to lie in place"}, {}}};
  std::forward_list<int> digits{3, 1, 2};
  std::vector<std::complex<float>> roots{{1, 2}};
  std::string_view label = "label";
  std::optional<std::vector<int>> present = std::vector<int>{4, 5};
  std::optional<std::string> absent;
  std::unique_ptr<int[]> row{new int[2]{6, 7}};
  std::unique_ptr<Tree> tree{new Tree{1, {{2, {}}, {3, {{4, {}}}}}}};
  std::shared_ptr<std::vector<int>> shared = std::make_shared<std::vector<int>>(2, 8);
  std::shared_ptr<std::vector<int>> same = shared;
};

__constant__ Catalog catalog;

template <class Range>
__host__ __device__ int digits_of(const Range& range) {
  int digits = 0;
  for (const auto digit : range) digits = 10 * digits + digit;
  return digits;
}

__host__ __device__ void check() {
  const auto& argon = catalog.species.front();
  SAME(argon.levels.back() + argon.levels.at(0) + *argon.levels.rbegin(), 7);
  SAME(catalog.species[1].levels.empty() && catalog.species.size() == 2, true);
  SAME(argon.name == "argon" && argon.name != catalog.species[1].name, true);
  SAME(catalog.species[1].name.find("long") + argon.name.find('g'), 13);
  SAME(argon.name.capacity() >= 5 && argon.name.c_str()[5] == 0, true);
  SAME(catalog.by_number.at(18).levels[1] + catalog.species.begin()->levels[0], 3);
  SAME(digits_of(catalog.bits) + catalog.bits[2], 102);
  SAME(digits_of(catalog.digits), 312);
  SAME(catalog.roots[0].real() + 10 * catalog.roots[0].imag(), 21);
  size_t letters = 0;
  for (const auto& words : catalog.words) {
    for (const std::string& word : words) letters += word.size();
  }
  SAME(letters + catalog.words[0].size() + catalog.words[0].back()[2], 36 + 'w');
  SAME(catalog.label.substr(1, 2) == "ab" && std::string_view(argon.name).back() == 'n', true);
  SAME(catalog.present.value()[1] + catalog.present->front() + catalog.absent.has_value(), 9);
  SAME(catalog.row[1] + catalog.tree->children.back().children.front().value, 11);
  SAME(catalog.shared == catalog.same && (*catalog.same)[1] == 8, true);
  SAME(std::max(argon.levels[0], *std::max_element(argon.levels.begin(), argon.levels.end())), 3);
}

__global__ void kernel() { check(); }

int main() {
  RUN(kernel);
  check();
}
