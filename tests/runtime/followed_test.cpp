// Plain pointers into memory from operator new, and addresses that no table knows of.

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "fixture.h"

void unseen_delete(void* memory) __asm__("__real__ZdlPv");
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __attribute__((weak)) int __sanitizer_get_ownership(const volatile void* memory);

namespace fixture {
namespace {

struct Node {
  int value;
  Node* next;
  std::string label;
};

/// Owns what `allocate` gives, so that the tests need not free it.
class Followed : public Runtime {
 protected:
  struct Root {
    Node* node;
    int* number;
    void* anything;
  };

  static constexpr Field fields[] = {Field::pointer(".number", 8, element<int>()),
                                     Field::pointer(".anything", 16, untyped),
                                     Field::pointer(".node", 0, element<Node>(4)),
                                     Field::end(),
                                     Field::scalars(0, 1, sizeof(int)),
                                     Field::pointer(".next", 8, element<Node>(4)),
                                     Field::string(".label", 16, 1),
                                     Field::end()};

  template <class T>
  T* own(T* object) {
    owned_.emplace_back(object);
    return object;
  }

  template <class T>
  T* own_array(T* array) {
    owned_.emplace_back(array, std::default_delete<T[]>());
    return array;
  }

  Root& define_root(const std::function<void(Root&)>& build, const Refine& refine = nullptr) {
    Root& root = define<Root>("root", device_symbol(0), fields, build, refine);
    end_file();
    return root;
  }

 private:
  std::vector<std::shared_ptr<void>> owned_;
};

TEST_F(Followed, ACycleIsCopiedOnceWithTheTypeThatExplainsMost) {
  const Root& root = define_root([&](Root& x) {
    Node* last = own(new Node{2, nullptr, std::string(40, 'x')});
    last->next = own(new Node{1, last, "first"});
    x = {last->next, &last->value, last};
  });
  const Root copy = *in_kernel(root);
  Node* last = peek(copy.node)->next;
  EXPECT_EQ(peek(last)->next, copy.node);
  EXPECT_EQ(copy.number, &last->value);
  EXPECT_EQ(copy.anything, last);
  EXPECT_EQ(peek_text(peek(copy.node)->label.data(), 5), "first");
  EXPECT_EQ(peek_text(peek(last)->label.data(), 40), std::string(40, 'x'));
}

TEST_F(Followed, AnArrayIsCopiedWholeFromAnyPointerIntoIt) {
  const Root& root = define_root([&](Root& x) {
    x.node = own_array(new Node[3]) + 1;
    x.node[1].label = "third";
    x.number = own_array(new int[5]{1, 2, 3, 4, 5}) + 5;
  });
  const Root copy = *in_kernel(root);
  EXPECT_EQ(peek(copy.node - 1)->next, nullptr);
  EXPECT_EQ(peek_text(peek(copy.node + 1)->label.data(), 5), "third");
  EXPECT_EQ(*peek(copy.number - 5), 1);
}

TEST_F(Followed, ALongListNeedsNoStack) {
  const Root& root = define_root([&](Root& x) {
    for (int i = 0; i != 20'000; ++i) x.node = own(new Node{i, x.node, ""});
  });
  EXPECT_EQ(peek(peek(in_kernel(root)->node)->next)->value, 19'998);
}

TEST_F(Followed, AnAlignedAddressStaysAligned) {
  const Root& root = define_root([&](Root& x) {
    std::size_t size = 3000;
    x.number = own(new int);
    x.anything = own_array(new char[size]);
    std::align(1024, 1024, x.anything, size);
  });
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(in_kernel(root)->anything) % 1024, 0U);
}

TEST_F(Followed, WhatTheConstructorAllocatedCostsNothingUntilTheObjectIsNamed) {
  Root& root = define_root([&](Root& x) { x.number = own(new int(1)); });
  *root.number = 2;
  EXPECT_EQ(*peek(in_kernel(root)->number), 1);
  *write(root).number = 3;
  EXPECT_EQ(*peek(in_kernel(root)->number), 3);
}

TEST_F(Followed, WhatMainAllocatedMayBeUsedThroughItsOwnPointers) {
  Root& root = define_root([](Root&) {}, &Description::written_by_kernels);
  std::vector<int> numbers{1, 2};
  write(root).number = numbers.data();
  int* copy = in_kernel(root)->number;
  numbers[0] = 3;
  ASSERT_CUDA(launch_copy(copy + 1, copy, sizeof(int)));
  EXPECT_EQ(numbers[1], 3);
}

TEST_F(Followed, TwoObjectsShareOneCopy) {
  Root& first = define_root([&](Root& x) { x.number = own(new int(1)); });
  Root& second = define<Root>("second", constant_symbol(1), fields, [&](Root& x) { x = first; });
  end_file();
  EXPECT_EQ(in_kernel(second)->number, in_kernel(first)->number);
  *write(second).number = 2;
  EXPECT_EQ(*peek(in_kernel(first)->number), 2);
  write(first).number = nullptr;
  EXPECT_EQ(*peek(in_kernel(second)->number), 2);
}

TEST_F(Followed, AnAddressThatIsUsedAgainHasItsNewExtent) {
  Root& root = define_root([](Root& x) { x.number = new int[2]{1, 2}; });
  first_int();
  delete[] write(root).number;
  first_int();
  write(root).number = own_array(new int[6]{1, 2, 3, 4, 5, 6});
  EXPECT_EQ(*peek(in_kernel(root)->number + 5), 6);
}

TEST_F(Followed, MemoryThatWasFreedUnseenAndCameBackFromMallocIsRefused) {
  Root& root = define_root([](Root&) {});
  void* before = operator new(2 * sizeof(int));
  const auto address = reinterpret_cast<std::uintptr_t>(before);
  unseen_delete(before);
  const std::unique_ptr<int, void (*)(void*)> reused(
      static_cast<int*>(std::malloc(6 * sizeof(int))), std::free);
  if (reinterpret_cast<std::uintptr_t>(reused.get()) != address ||
      __sanitizer_get_ownership != nullptr)
    GTEST_SKIP() << "this is not glibc's allocator";
  std::fill_n(reused.get(), 6, 77);
  write(root).number = reused.get();
  EXPECT_CONTAINS(refusal(), "'root.number' points to host memory");
}

TEST_F(Followed, PinnedMemoryIsNotCopied) {
  struct alignas(4096) Page {
    int first;
  };
  const Root& root = define_root([&](Root& x) { x.number = &own(new Page{})->first; });
  ASSERT_CUDA(cudaHostRegister(root.number, sizeof(Page), cudaHostRegisterDefault));
  EXPECT_EQ(in_kernel(root)->number, root.number);
  ASSERT_CUDA(cudaHostUnregister(root.number));
}

TEST_F(Followed, AnAddressInMemoryOfNoKnownTypeIsRefused) {
  define_root([&](Root& x) { x.anything = own(new std::array<void*, 2>{nullptr, &x}); });
  EXPECT_CONTAINS(
      refusal(),
      "'root.anything' holds a host address that is not known to be a pointer, at byte 8");
}

TEST_F(Followed, AnObjectFromMakeSharedIsCopiedDespiteItsCounts) {
  std::shared_ptr<Node> node;
  std::shared_ptr<std::array<int, 4>> numbers;
  const Root& root = define_root([&](Root& x) {
    node = std::make_shared<Node>(Node{1, nullptr, "one"});
    numbers = std::make_shared<std::array<int, 4>>(std::array{2, 3, 4, 5});
    x = {node.get(), numbers->data(), nullptr};
  });
  EXPECT_EQ(peek(in_kernel(root)->node)->value, 1);
  EXPECT_EQ(*peek(in_kernel(root)->number + 3), 5);
}

using HiddenAddresses = Runtime;

TEST_F(HiddenAddresses, AreRefusedAtAnyAlignmentIfTheHostCouldUseThem) {
  using Buffer = std::array<unsigned char, 32>;
  static constexpr Field fields[] = {Field::scalars(0, 24, 1), Field::end()};
  Buffer& buffer = define_file<Buffer>("buffer", constant_symbol(1), fields,
                                       &Description::checked_for_addresses);
  const auto put = [&](std::size_t offset, const void* address) {
    std::memcpy(&write(buffer)[offset], static_cast<void*>(&address), sizeof address);
  };
  const Results pinned;
  put(24, &pinned);
  put(8, pinned.get());
  EXPECT_CUDA(cuctor::initialize());
  put(8, nullptr);
  for (const void* address :
       {static_cast<const void*>(plain_table()), static_cast<const void*>(&pinned)}) {
    put(3, address);
    EXPECT_CONTAINS(refusal(),
                    "'buffer' holds a host address that is not known to be a pointer, at byte 3");
  }
}

}  // namespace
}  // namespace fixture
