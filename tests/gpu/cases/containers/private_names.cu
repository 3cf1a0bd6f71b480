// What the library's code calls and holds may be private.
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "expect.cuh"

class Ledger {
 public:
  Ledger() {
    rows_.push_back({7, std::vector<int>{1, 2, 3}});
    ranks_ = {{13, 1}, {21, 2}, {32, 3}};
  }

  __device__ int extras() const { return rows_.front().id + rows_.front().extra->size(); }
  __device__ int first_rank() const { return ranks_.begin()->second; }
  __device__ int rank_of(int key) const { return ranks_.at(key); }

 private:
  struct Row {
    int id;
    std::optional<std::vector<int>> extra;
  };

  class ByLastDigit {
   public:
    bool operator()(int a, int b) const { return digit(a) < digit(b); }

   private:
    static int digit(int number) { return number % 10; }
  };

  std::list<Row> rows_;
  std::map<int, int, ByLastDigit> ranks_;
};

static Ledger ledger;

__global__ void check() {
  SAME(ledger.extras(), 10);
  SAME(ledger.first_rank(), 2);
  SAME(ledger.rank_of(42), 3);
}

int main() { RUN(check); }
