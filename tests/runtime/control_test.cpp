// cuctor::upload, cuctor::download, cuctor::construct and CUCTOR_MANUAL.

#include "model.h"

namespace fixture {
namespace {

using Control = WithModel;

Description manual_and_written(Description description) {
  return description.manual().written_by_kernels();
}

TEST_F(Control, AManualObjectMovesOnlyOnRequest) {
  Model& model = define_written(manual_and_written);
  write(model).step = 2;
  write(model).bins.assign(64, 5);
  EXPECT_EQ(in_kernel(model)->step, 1);
  ASSERT_CUDA(cuctor::upload(model));
  EXPECT_EQ(in_kernel(model)->step, 2);

  poke(bins_of(model) + 63, 6);
  EXPECT_EQ(cuctor::read(model).bins[63], 5);
  model.step = 3;
  ASSERT_CUDA(cuctor::download(model));
  EXPECT_EQ(model.bins[63], 6);
  EXPECT_EQ(model.step, 2);
}

TEST_F(Control, AnUploadReplacesWhatKernelsWrote) {
  Model& model = define_written(manual_and_written);
  poke(bins_of(model), 6);
  ASSERT_CUDA(cuctor::upload(model));
  EXPECT_EQ(*peek(bins_of(model)), 0);
}

TEST_F(Control, ADownloadAndAnUploadCarryAValueToAnotherContext) {
  Model& model = define_written();
  poke(bins_of(model), 6);
  ASSERT_CUDA(cuctor::download(model));
  const SecondContext second;
  ASSERT_CUDA(cuctor::upload(model));
  EXPECT_EQ(*peek(bins_of(model)), 6);
}

TEST_F(Control, ADownloadKeepsAContainerThatTheHostHasReplaced) {
  Model& model = define_written(manual_and_written);
  poke(&on_device(model)->hits, 6);
  model.bins.assign(100, 1);
  ASSERT_CUDA(cuctor::download(model));
  EXPECT_EQ(model.hits, 6);
  EXPECT_EQ(model.bins, std::vector<int>(100, 1));
}

TEST_F(Control, BothRunInTheOrderOfTheirStream) {
  Model& model = define_written(manual_and_written);
  cudaStream_t stream = make_stream();
  model.step = 2;
  ASSERT_CUDA(cuctor::upload(model, stream));
  model.step = 3;
  ASSERT_CUDA(launch_copy(&on_device(model)->hits, &on_device(model)->step, sizeof(int), stream,
                          copy_bytes_late));
  ASSERT_CUDA(cuctor::download(model, stream));
  EXPECT_EQ(model.hits, 2);
}

TEST_F(Control, WhatIsNoDeviceObjectIsAnInvalidSymbol) {
  static int on_host = 0;
  define_constant();
  EXPECT_EQ(cuctor::upload(on_host), cudaErrorInvalidSymbol);
  EXPECT_EQ(cuctor::download(on_host), cudaErrorInvalidSymbol);
}

struct Grid {
  explicit Grid(int count) : cells(count), widths(count, 2) {}
  ~Grid() { std::printf("-%d ", cells); }

  int cells;
  std::vector<int> widths;
};

TEST_F(Control, AnObjectIsConstructedFromMainAndNotReadBefore) {
  static constexpr Field fields[] = {Field::scalars(0, 1, sizeof(int)),
                                     Field::vector(".widths", 8, element<int>()), Field::end()};
  define_as_is(describe("grid", constant_symbol(0), sizeof(Grid))
                   .with_fields(fields)
                   .awaiting_construction());
  end_file();
  Grid& grid = *static_cast<Grid*>(constant_symbol(0).twin);
  EXPECT_CUDA(cuctor::initialize());
  EXPECT_CONTAINS(refusal(cudaErrorIllegalState),
                  "'grid': a kernel that may read it was launched before");

  EXPECT_EQ(&cuctor::construct(grid, 5), &grid);
  EXPECT_EQ(first_int(), 5);
  EXPECT_EQ(printed_by([&] { cuctor::construct(grid, 70); }), "-5 ");
  EXPECT_EQ(*peek(in_kernel(grid)->widths.data() + 69), 2);
  ASSERT_CUDA(cuctor::finalize());
  EXPECT_EQ(printed_by([&] { destroy_objects(); }), "-70 ");
}

}  // namespace
}  // namespace fixture
