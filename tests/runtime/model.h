// An object with a field of each common kind, for the tests of updates.
#pragma once

#include <array>

#include "fixture.h"

namespace fixture {

struct Model {
  int step = 1;
  int hits = 0;
  double gain = 0.5;
  std::vector<int> bins = std::vector<int>(4);
  const int* cursor = nullptr;
  /// Device code never reads it, so it has no row.
  const void* host_only = nullptr;
};

inline constexpr Field model_fields[] = {
    Field::scalars(0, 2, sizeof(int)), Field::scalars(offsetof(Model, gain), 1, sizeof(double)),
    Field::vector(".bins", offsetof(Model, bins), element<int>()),
    Field::pointer(".cursor", offsetof(Model, cursor), element<int>()), Field::end()};

class WithModel : public Runtime {
 protected:
  /// `first_int` reads its step.
  Model& define_constant(const Refine& refine = nullptr) {
    return define_file<Model>("model", constant_symbol(0), model_fields, refine);
  }

  Model& define_written(const Refine& refine = &Description::written_by_kernels) {
    return define_file<Model>("model", device_symbol(0), model_fields, refine);
  }

  /// The device's address of the first bin.
  static int* bins_of(const Model& model) {
    return const_cast<int*>(in_kernel(model)->bins.data());
  }
};

}  // namespace fixture
