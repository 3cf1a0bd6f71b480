// What containers own, and the pointers into it.

#include <algorithm>
#include <array>
#include <memory>
#include <random>

#include "fixture.h"

void* unseen_new_array(std::size_t size) __asm__("__real__Znam");

namespace fixture {
namespace {

using DeepCopy = Runtime;

struct Node {
  int weight;
  const Node* next;
  std::vector<const Node*> out;
};

struct Graph {
  std::vector<Node> nodes;
  const Node* end;
};

constexpr Field graph_fields[] = {Field::vector(".nodes", 0, element<Node>(3)),
                                  Field::pointer(".end", 24, untyped),
                                  Field::end(),
                                  Field::pointer(".next", 8, untyped),
                                  Field::vector(".out", 16, element<void*>(6)),
                                  Field::end(),
                                  Field::pointer("", 0, untyped),
                                  Field::end()};

void make_ring(Graph& graph, int size) {
  graph.nodes.resize(size);
  for (int i = 0; i != size; ++i) {
    graph.nodes[i] = {i, &graph.nodes[(i + 1) % size], {&graph.nodes[i / 2]}};
  }
  graph.end = graph.nodes.data() + size;
}

TEST_F(DeepCopy, FollowsCyclesAndEndsInEveryContext) {
  for (const int size : {3, 100'000}) {
    const Graph& graph = define<Graph>("graph", constant_symbol(size % 2), graph_fields,
                                       [&](Graph& x) { make_ring(x, size); });
    end_file();
    for (int round = 0; round != 2; ++round) {
      const Bytes<Graph> copy = in_kernel(graph);
      const Node* nodes = copy->nodes.data();
      ASSERT_EQ(copy->nodes.size(), std::size_t(size));
      EXPECT_EQ(copy->end, nodes + size);
      for (const int i : {0, 1, size - 1}) {
        const Bytes<Node> node = peek(nodes + i);
        EXPECT_EQ(node->weight, i);
        EXPECT_EQ(node->next, nodes + (i + 1) % size);
        EXPECT_EQ(*peek(node->out.data()), nodes + i / 2);
      }
      ASSERT_CUDA(cuctor::finalize());
    }
  }
}

TEST_F(DeepCopy, CopiesEveryPointerOfAnIrregularGraph) {
  constexpr std::size_t size = 1500;
  const Graph& graph = define<Graph>("graph", constant_symbol(0), graph_fields, [](Graph& x) {
    x.nodes.resize(size);
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    const auto pick = [&]() -> const Node* {
      const std::size_t choices[] = {0, size, random() % size, random() % size, random() % size};
      return random() % 6 == 0 ? nullptr : x.nodes.data() + choices[random() % 5];
    };
    for (Node& node : x.nodes) {
      node.next = pick();
      node.out.reserve(random() % 3);
      std::generate_n(std::back_inserter(node.out), random() % 4, pick);
    }
  });
  end_file();
  const Node* nodes = in_kernel(graph)->nodes.data();
  const auto moved = [&](const Node* node) {
    return node == nullptr ? nullptr : nodes + (node - graph.nodes.data());
  };
  for (const Node& node : graph.nodes) {
    const Bytes<Node> copy = peek(moved(&node));
    ASSERT_EQ(copy->next, moved(node.next));
    ASSERT_EQ(copy->out.size(), node.out.size());
    ASSERT_EQ(copy->out.capacity(), node.out.capacity());
    for (std::size_t i = 0; i != node.out.size(); ++i) {
      ASSERT_EQ(*peek(copy->out.data() + i), moved(node.out[i]));
    }
  }
}

TEST_F(DeepCopy, SendsAGraphOfSeveralMegabytesInPortions) {
  constexpr std::size_t size = 50'000;
  const Graph& graph = define<Graph>("graph", constant_symbol(0), graph_fields, [](Graph& x) {
    x.nodes.resize(size);
    for (std::size_t i = 0; i != size; ++i) {
      x.nodes[i].next = &x.nodes[size - 1 - i];
      x.nodes[i].out.assign(3, &x.nodes[i]);
    }
  });
  end_file();
  const Node* nodes = in_kernel(graph)->nodes.data();
  std::vector<Bytes<Node>> copies(size);
  ASSERT_CUDA(cudaMemcpy(copies.data(), nodes, size * sizeof(Node), cudaMemcpyDeviceToHost));
  for (std::size_t i = 0; i != size; ++i) {
    ASSERT_EQ(copies[i]->next, nodes + (size - 1 - i));
    if (i % 97 != 0) continue;
    ASSERT_EQ(*peek(copies[i]->out.data() + 2), nodes + i);
  }
}

TEST_F(DeepCopy, NamesThePathOfAStrayPointer) {
  const Node stray{};
  define_int("before", constant_symbol(0), 1);
  define<Graph>("graph", constant_symbol(1), graph_fields, [&](Graph& x) {
    make_ring(x, 5);
    x.nodes[3].out = {nullptr, &stray};
  });
  end_file();
  EXPECT_CONTAINS(
      refusal(),
      "scene.cu:11: error: cuctor cannot upload 'graph': 'graph.nodes[3].out[1]' points to host");
}

TEST_F(DeepCopy, KeepsEmptyVectorsEmptyAndCapacityAndAlignmentAsTheyWere) {
  struct alignas(1024) Aligned {
    char value;
  };
  struct Vectors {
    std::vector<char> none, reserved, odd;
    std::vector<Aligned> aligned;
  };
  static constexpr Field fields[] = {Field::array("", 0, 3, element<std::vector<char>>(3)),
                                     Field::vector(".aligned", 72, element<Aligned>()),
                                     Field::end(), Field::vector("", 0, element<char>()),
                                     Field::end()};
  const Vectors& vectors = define<Vectors>("vectors", constant_symbol(0), fields, [](Vectors& x) {
    x.reserved.reserve(50);
    x.odd = {'a', 'b', 'c'};
    x.aligned = {{'z'}};
  });
  end_file();
  const Bytes<Vectors> copy = in_kernel(vectors);
  EXPECT_TRUE(copy->none.data() == nullptr);
  EXPECT_TRUE(copy->reserved.empty());
  EXPECT_EQ(copy->reserved.capacity(), 50U);
  EXPECT_EQ(peek_text(copy->odd.data(), copy->odd.size()), "abc");
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy->aligned.data()) % 1024, 0U);
  EXPECT_EQ(peek(copy->aligned.data())->value, 'z');
}

TEST_F(DeepCopy, CopiesShortAndLongStringsAndBits) {
  struct Names {
    std::string brief;
    std::u16string wide;
    std::vector<std::string> list;
    const char* view;
    std::vector<bool> bits;
  };
  static constexpr Field fields[] = {Field::string(".brief", 0, 1),
                                     Field::string(".wide", 32, 2),
                                     Field::vector(".list", 64, element<std::string>(6)),
                                     Field::text(".view", 88, 1),
                                     Field::bit_vector(".bits", 96),
                                     Field::end(),
                                     Field::string("", 0, 1),
                                     Field::end()};
  const std::string lengthy(40, 'x');
  const Names& names = define<Names>("names", constant_symbol(0), fields, [&](Names& x) {
    x = {"brief", u"longer than sixteen bytes", {"short", lengthy}, nullptr, std::vector<bool>(70)};
    x.view = x.list[1].c_str() + 1;
    x.bits[69] = true;
  });
  end_file();
  const Bytes<Names> copy = in_kernel(names);
  EXPECT_EQ(peek_text(copy->brief.data(), 6), std::string("brief", 6));
  EXPECT_TRUE(peek_text(copy->wide.data(), copy->wide.size()) == names.wide);
  EXPECT_EQ(peek_text(peek(copy->list.data())->data(), 5), "short");
  const char* second = peek(copy->list.data() + 1)->data();
  EXPECT_EQ(peek_text(second, 41), lengthy + '\0');
  EXPECT_TRUE(copy->view == second + 1);
  EXPECT_EQ(copy->bits.size(), 70U);
  EXPECT_EQ(*peek(copy->bits.begin()._M_p + 1) & 0x3f, 0x20U);
}

struct Link {
  std::unique_ptr<Link> next;
  const Link* previous = nullptr;

  ~Link() {
    while (next != nullptr) next = std::move(next->next);
  }
};

constexpr Field link_fields[] = {Field::unique(".next", 0, element<Link>(0)),
                                 Field::pointer(".previous", 8, untyped), Field::end()};

Link& extend(Link& head, int count) {
  Link* last = &head;
  for (int i = 0; i != count; ++i, last = last->next.get()) {
    last->next = std::make_unique<Link>();
    last->next->previous = last;
  }
  return *last;
}

TEST_F(DeepCopy, FollowsUniquePointers) {
  Link& head = define<Link>("head", device_symbol(0), link_fields, [](Link& x) { extend(x, 40); });
  end_file();
  int length = 0;
  for (const Link* link = on_device(head); const Link* next = peek(link)->next.get();
       link = next, ++length) {
    ASSERT_EQ(peek(next)->previous, link);
  }
  EXPECT_EQ(length, 40);
}

TEST_F(DeepCopy, NeedsNoStackForALongList) {
  const Link stray;
  define<Link>("head", device_symbol(0), link_fields,
               [&](Link& x) { extend(x, 100'000).previous = &stray; });
  end_file();
  EXPECT_CONTAINS(
      refusal(),
      "'head.next->next->next->next->next (99991 more steps) ->next->next->next->next->previous'");
}

struct Arrays {
  std::unique_ptr<int[]> numbers;
  std::unique_ptr<std::string[]> words;
  const int* end;
};

constexpr Field arrays_fields[] = {Field::unique_array(".numbers", 0, element<int>()),
                                   Field::unique_array(".words", 8, element<std::string>(4)),
                                   Field::pointer(".end", 16, untyped),
                                   Field::end(),
                                   Field::string("", 0, 1),
                                   Field::end()};

TEST_F(DeepCopy, KnowsTheLengthOfArraysMadeByAConstructor) {
  const Arrays& arrays = define<Arrays>("arrays", constant_symbol(0), arrays_fields, [](Arrays& x) {
    x.numbers = std::make_unique<int[]>(2);
    x.numbers.reset();
    x.numbers = std::make_unique<int[]>(5);
    x.numbers[4] = 5;
    x.words = std::make_unique<std::string[]>(3);
    x.words[2] = "three";
    x.end = x.numbers.get() + 5;
  });
  end_file();
  const Bytes<Arrays> copy = in_kernel(arrays);
  EXPECT_EQ(copy->end, copy->numbers.get() + 5);
  EXPECT_EQ(*peek(copy->end - 1), 5);
  EXPECT_EQ(peek_text(peek(copy->words.get() + 2)->data(), 5), "three");
}

TEST_F(DeepCopy, RefusesAnArrayThatAnotherBinaryMade) {
  std::unique_ptr<int[]> numbers(static_cast<int*>(unseen_new_array(5 * sizeof(int))));
  define<Arrays>("arrays", constant_symbol(0), arrays_fields,
                 [&](Arrays& x) { x.numbers = std::move(numbers); });
  end_file();
  EXPECT_CONTAINS(refusal(), "'arrays.numbers' owns an array of unknown length");
}

constexpr Field list_fields[] = {Field::vector("", 0, element<int>()), Field::end()};
constexpr Field pointer_fields[] = {Field::pointer("", 0, untyped), Field::end()};

TEST_F(DeepCopy, LinksToMemoryOwnedInEarlierAndLaterFiles) {
  using List = std::vector<int>;
  List numbers{1, 2, 3};
  int* second = &numbers[1];
  int*& before =
      define<int*>("before", constant_symbol(0), pointer_fields, [&](int*& x) { x = second; });
  end_file();
  const List& list = define<List>("list", constant_symbol(1), list_fields,
                                  [&](List& x) { x = std::move(numbers); });
  end_file();
  int*& after =
      define<int*>("after", constant_symbol(2), pointer_fields, [&](int*& x) { x = second + 2; });
  end_file();
  EXPECT_EQ(*in_kernel(before), in_kernel(list)->data() + 1);
  EXPECT_EQ(*in_kernel(after), in_kernel(list)->data() + 3);
}

TEST_F(DeepCopy, DoesNotLinkToMemoryThatAnEarlierFileLetGo) {
  using List = std::vector<int>;
  List& list = define<List>("list", constant_symbol(1), list_fields, [](List& x) { x = {1, 2}; });
  end_file();
  first_int();
  cuctor::RecordAllocations();
  write(list) = List{3, 4, 5};
  first_int();
  List taken = std::move(write(list));
  taken[0] = 6;
  int*& after =
      define<int*>("after", constant_symbol(2), pointer_fields, [&](int*& x) { x = taken.data(); });
  end_file();
  EXPECT_EQ(*peek(*in_kernel(after)), 6);
}

/// Laid out as two vectors and a pointer, but over memory with no gap, as jemalloc would give.
struct Touching {
  std::array<int*, 3> high, low;
  int* seam;
};

constexpr Field touching_fields[] = {Field::vector(".high", 0, element<int>()),
                                     Field::vector(".low", 24, element<int>()),
                                     Field::pointer(".seam", 48, untyped), Field::end()};

TEST_F(DeepCopy, KeepsTouchingBlocksTogether) {
  alignas(16) int pool[] = {1, 2, 3, 4, 5, 6};
  const Touching& touching =
      define<Touching>("touching", constant_symbol(0), touching_fields, [&](Touching& x) {
        x = {{pool + 3, pool + 6, pool + 6}, {pool, pool + 3, pool + 3}, pool + 3};
      });
  end_file();
  const Touching copy = *in_kernel(touching);
  EXPECT_EQ(copy.seam, copy.low[1]);
  EXPECT_EQ(copy.seam, copy.high[0]);
  EXPECT_EQ(*peek(copy.seam - 1), 3);
  EXPECT_EQ(*peek(copy.seam), 4);
}

TEST_F(DeepCopy, RefusesAPointerBetweenTouchingBlocksOfTwoObjects) {
  int pool[6] = {};
  define<Touching>("first", constant_symbol(0), touching_fields,
                   [&](Touching& x) { x.high = {pool + 3, pool + 6, pool + 6}; });
  end_file();
  define<Touching>("second", constant_symbol(1), touching_fields,
                   [&](Touching& x) { x = {{}, {pool, pool + 3, pool + 3}, pool + 3}; });
  end_file();
  EXPECT_CONTAINS(refusal(), "'second.seam' is both the end of one array and the start of another");
}

}  // namespace
}  // namespace fixture
