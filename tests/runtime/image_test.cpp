// The compact lists of an image, against plain ones.

#include <gtest/gtest.h>

#include <tuple>

#include "blocks.h"
#include "ties.h"

namespace cuctor::detail {
namespace {

TEST(Ties, ShiftsExactlyTheSlotsOfASeries) {
  constexpr std::size_t size = 4096;
  for (const std::size_t stride : {8, 9, 12, 16, 24, 40, 504, 512, 520, 1536}) {
    for (const std::size_t first : {0, 4, 8, 496, 504, 512}) {
      for (const std::size_t end : {first, first + 1, first + stride, size / 2 + 1, size - 7}) {
        Ties ties;
        ties.extend_to(size);
        ties.add_series(first, end, stride);
        std::vector<unsigned char> bytes(size);
        ties.shift(bytes.data(), 1);

        std::vector<unsigned char> expected(size);
        for (std::size_t slot = first; slot < end; slot += stride) store_word(&expected[slot], 1);
        ASSERT_EQ(bytes, expected) << "every " << stride << " from " << first << " to " << end;
      }
    }
  }
}

TEST(Ties, AddsAdjacentPointersAnywhere) {
  constexpr std::size_t size = 1024;
  for (std::size_t first = 480; first != 520; ++first) {
    Ties ties;
    ties.extend_to(size);
    ties.add<3>(first);
    std::vector<unsigned char> bytes(size);
    ties.shift(bytes.data(), 1);

    std::vector<unsigned char> expected(size);
    for (const std::size_t word : {0, 1, 2}) store_word(&expected[first + word * word_size], 1);
    ASSERT_EQ(bytes, expected) << first;
  }
}

constexpr Address far = Address{1} << 40;

/// Each is at or just beyond a limit of a step from the one before.
const Block awkward_blocks[] = {
    {{far, 8}, 0, 64},
    {{far + 32, 0}, 8, 88},
    {{far - 0x7fff'ffe0, 0xffff}, 16, Address{88} + 0x7fff'ffff},
    {{far + 32, 0x10000}, 0x1000f, 88},
    {{far + 0x8000'0020, 8}, 0x1001f, 96},
    {{far + 0x8000'0040, 8}, 0x2001f, 104},
    {{far + 0x8000'0060, 8}, 24, 112},
    {{far + 0x8000'0080, 8}, 32, 112 + far},
    {{far + 0x8000'00a0, 8}, 40, 104 + far},
};

Blocks list_awkward_blocks() {
  Blocks blocks;
  blocks.append(awkward_blocks, awkward_blocks + 2);
  blocks.append(awkward_blocks + 2, std::end(awkward_blocks));
  return blocks;
}

TEST(Blocks, GivesBackWhatWasAppended) {
  const auto members = [](const Block& block) {
    return std::tuple(block.host.begin, block.host.size, block.offset, block.owner);
  };
  const std::vector<Block> blocks = list_awkward_blocks().to_vector();
  ASSERT_EQ(blocks.size(), std::size(awkward_blocks));
  for (std::size_t i = 0; i != blocks.size(); ++i) {
    EXPECT_EQ(members(blocks[i]), members(awkward_blocks[i])) << i;
  }
}

TEST(Blocks, MatchesAPointerAtEitherEndOfEachBlock) {
  struct Pointer {
    Address target;
  };
  const Blocks blocks = list_awkward_blocks();
  for (const Block& block : awkward_blocks) {
    const Range host = block.host;
    for (const Address target : {host.begin - 1, host.begin, host.end(), host.end() + 1}) {
      const std::vector<Pointer> pointers{{1}, {target}, {~Address{0}}};
      int matches = 0;
      blocks.match(pointers, [&](const Pointer& /*unused*/, const Block& found) {
        if (found.offset == block.offset) ++matches;
      });
      EXPECT_EQ(matches, host.reaches(target) ? 1 : 0) << block.offset << ", " << target;
    }
  }
}

}  // namespace
}  // namespace cuctor::detail
