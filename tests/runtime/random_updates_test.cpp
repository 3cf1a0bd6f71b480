// Random writes on both sides, in several contexts and streams, against the rules of
// docs/updates.md.

#include <deque>
#include <optional>
#include <random>

#include "model.h"

namespace fixture {
namespace {

/// What a Model should hold. The cursor is an index of the bins, or -1 for null.
struct Expected {
  int hits = 0;
  std::vector<int> bins = std::vector<int>(4);
  int cursor = -1;
};

// NOLINTNEXTLINE(bugprone-random-generator-seed): each run sets the seed.
class RandomUpdates : public WithModel {
 public:
  ~RandomUpdates() override { reset_all(); }

 protected:
  static constexpr int device_count = 3;

  void run(unsigned seed) {
    random_.seed(seed);
    written_ = {};
    model_ = &define_written(seed % 3 == 0 ? Refine([](Description d) {
      return d.written_by_kernels().always_compared();
    })
                                           : &Description::written_by_kernels);
    if (seed % 5 == 0) keep(*model_);
    enter(0);
    for (int step = 0; step != 150 && !HasFailure(); ++step) take_step();
    reset_all();
    destroy_objects();
  }

 private:
  struct Device {
    Expected value;
    cudaStream_t streams[2];
  };

  /// A kernel's read, which is checked only when its context ends.
  struct Read {
    int seen;
    int expected;
  };

  int pick(std::size_t count) { return static_cast<int>(random_() % count); }
  Expected& current() { return devices_[device_]->value; }
  cudaStream_t any_stream() { return devices_[device_]->streams[pick(2)]; }

  void enter(int device) {
    ASSERT_CUDA(cudaSetDevice(device_ = device));
    if (!devices_[device]) devices_[device] = {written_, {make_stream(), make_stream()}};
    ASSERT_CUDA(cuctor::initialize());
  }

  void reset_all() {
    for (int device = device_count - 1; device >= 0; --device) {
      cudaSetDevice(device);
      cudaDeviceReset();
      devices_[device].reset();
    }
    for (const auto [seen, expected] : std::exchange(reads_, {})) EXPECT_EQ(seen, expected);
  }

  template <class Change>
  void everywhere(Change change) {
    change(written_);
    for (std::optional<Device>& device : devices_) {
      if (device) change(device->value);
    }
  }

  void take_step() {
    Model& model = *model_;
    const int fresh = ++last_value_;
    const int bin = pick(current().bins.size());
    const int action = pick(12);
    // The order of its own kernels and copies is for the program to ensure.
    if (action >= 4 && action <= 7) {
      ASSERT_CUDA(cudaDeviceSynchronize());
    }
    switch (action) {
      case 0: {
        const int hits = pick(3);
        write(model).hits = hits;
        if (hits != current().hits) everywhere([&](Expected& each) { each.hits = hits; });
        // A store is noticed at the next launch, and a second one could undo it before.
        return kernel_read(&on_device(model)->hits, hits);
      }
      case 1:
        write(model).bins[bin] = fresh;
        return everywhere([&](Expected& each) { each.bins[bin] = fresh; });
      case 2:
        return replace_bins(std::vector<int>(1 + pick(600), fresh));
      case 3:
        if (cuctor::read(model).bins.size() == model.bins.capacity()) return;
        write(model).bins.push_back(fresh);
        return everywhere([&](Expected& each) { each.bins.push_back(fresh); });
      case 4:
        current().hits = pick(3);
        return poke(&on_device(model)->hits, current().hits);
      case 5:
        return poke(bins_of(model) + bin, current().bins[bin] = fresh);
      case 6:
        return poke(&on_device(model)->cursor, bins_of(model) + (current().cursor = bin));
      case 7:
        ASSERT_CUDA(cudaMemcpyToSymbol(static_cast<void*>(&model), &fresh, sizeof fresh,
                                       offsetof(Model, hits)));
        current().hits = fresh;
        return;
      case 8:
        return kernel_read(bins_of(model) + bin, current().bins[bin]);
      case 9:
        return enter(pick(device_count));
      case 10:
        if (pick(4) != 0) return;
        ASSERT_CUDA(cudaDeviceReset());
        devices_[device_].reset();
        return enter(device_);
      default:
        EXPECT_EQ(cuctor::read(model).hits, current().hits);
        EXPECT_EQ(model.bins, current().bins);
        EXPECT_EQ(model.cursor, current().cursor < 0 ? nullptr : &model.bins[current().cursor]);
    }
  }

  void replace_bins(const std::vector<int>& bins) {
    std::vector<int> next;
    next.reserve(bins.size() + 3);
    next = bins;
    write(*model_).bins.swap(next);
    write(*model_).cursor = model_->bins.data();
    everywhere([&](Expected& each) { each = {each.hits, bins, 0}; });
    kernel_read(bins_of(*model_), bins[0]);
  }

  void kernel_read(const int* from, int expected) {
    Read& read = reads_.emplace_back(Read{-1, expected});
    ASSERT_CUDA(launch_copy(&read.seen, from, sizeof(int), any_stream()));
  }

  std::minstd_rand random_;
  Model* model_ = nullptr;
  Expected written_;
  std::optional<Device> devices_[device_count];
  int device_ = 0;
  int last_value_ = 10;
  std::deque<Read> reads_;
};

TEST_F(RandomUpdates, GiveEachSideTheValueThatTheRulesSay) {
  for (unsigned seed = 1; seed != 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    run(seed);
  }
}

}  // namespace
}  // namespace fixture
