// Pointers to the ends of variables that cuctor did not rewrite, which have no guard between them.

#include "simulation.h"

namespace fixture {
namespace {

class PlainTwins : public Simulation {
 protected:
  PlainTwins() {
    load(twins[0], sizeof twins[0]);
    load(twins[1], sizeof twins[1]);
  }

  Mixed& point_to(const int* first, const int* second) {
    Mixed& mixed = define_mixed(first, second);
    end_file();
    return mixed;
  }

  /// The third is a host variable.
  static inline int twins[3][4];
};

TEST_F(PlainTwins, AStartIsNotTakenForTheEndOfANeighbourThatTheHostNeverNames) {
  static int pair[2][4];
  load(pair[0], sizeof pair[0]);
  load(pair[1], sizeof pair[1]);
  EXPECT_EQ(in_kernel(point_to(cuctor::read(pair[1]), nullptr))->symbol, on_device(pair[1]));
}

TEST_F(PlainTwins, AnEndIsNotTakenForTheNextVariable) {
  point_to(std::end(twins[0]), nullptr);
  EXPECT_CONTAINS(refusal(),
                  "'mixed.symbol' is both the end of one array and the start of another");
}

TEST_F(PlainTwins, AnEndIsFollowedWhenAnotherPointerVouchesForIt) {
  const Bytes<Mixed> copy = in_kernel(point_to(twins[1], std::end(twins[1])));
  EXPECT_EQ(copy->memory, on_device(twins[1]) + 1);
}

TEST_F(PlainTwins, AHostVariableIsNotTakenForAnEnd) {
  point_to(twins[2], nullptr);
  EXPECT_CONTAINS(refusal(), "'mixed.symbol' points to host memory");
}

TEST_F(PlainTwins, APointerThatMayBeEitherIsRefused) {
  point_to(twins[0], twins[1]);
  EXPECT_CONTAINS(refusal(),
                  "'mixed.memory' is both the end of one array and the start of another");
}

TEST_F(PlainTwins, TheStandInRejectsTwoSymbolsAtOneAddress) {
  EXPECT_DEATH(load(twins[0], 8, "other"), "registered at one host address");
}

}  // namespace
}  // namespace fixture
