// Pointers to vtables and to functions.

#include <memory>

#include "fixture.h"

namespace fixture {
namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const { return 0; }
};

struct Named {
  virtual ~Named() = default;
  int name = 7;
};

struct Square final : Named, Shape {
  int sides() const override { return 4; }
  int length = 2;
};

struct Circle : Shape {};

struct Unlisted : Shape {};

// On the host: the first vtable pointer, the name, the second, and the length.
constexpr Field square_fields[] = {Field::vtable("", 0), Field::scalars(8, 1, sizeof(int)),
                                   Field::vtable("", 16), Field::scalars(24, 1, sizeof(int)),
                                   Field::end()};
constexpr Field circle_fields[] = {Field::vtable("", 0), Field::end()};
constexpr cuctor::AddressPoint square_points[] = {{0, 2}, {16, 7}};
constexpr cuctor::AddressPoint circle_points[] = {{0, 12}};

int twice(int x) { return 2 * x; }
int thrice(int x) { return 3 * x; }
int unlisted(int x) { return x; }

using Function = int (*)(int);
const Function host_functions[] = {twice, thrice};

/// Only addresses are compared, so any symbols serve as the device's tables.
class CodePointers : public Runtime {
 protected:
  static const void* const* table() {
    return static_cast<const void* const*>(symbol_address(device_symbol(1).twin));
  }
  static const void* vtable_at(const void* device) {
    return *peek(static_cast<const void* const*>(device));
  }

 private:
  const cuctor::Class classes_[2] = {{&typeid(Square), "Square", sizeof(Square), alignof(Square),
                                      square_fields, device_symbol(1).twin, square_points, 2},
                                     {&typeid(Circle), "Circle", sizeof(Circle), alignof(Circle),
                                      circle_fields, device_symbol(1).twin, circle_points, 1}};
  const cuctor::Function functions_[2] = {
      {static_cast<const void*>(&host_functions[0]), constant_symbol(22).twin},
      {static_cast<const void*>(&host_functions[1]), constant_symbol(23).twin}};
  const cuctor::Code code_{classes_, 2, functions_, 2, nullptr, 0};
};

TEST_F(CodePointers, EachVtablePointerGetsItsAddressPointAndStaysWhenDataChanges) {
  Square& square = define_file<Square>("square", device_symbol(0), square_fields,
                                       &Description::written_by_kernels);
  EXPECT_EQ(vtable_at(on_device(square)), table() + 2);
  EXPECT_EQ(vtable_at(static_cast<Shape*>(on_device(square))), table() + 7);
  write(square).length = 3;
  EXPECT_EQ(logged_by(first_int), "sent 'square' (4 bytes)\n");
  poke(&on_device(square)->length, 4);
  EXPECT_EQ(static_cast<Shape&>(cuctor::read(square)).sides(), 4);
  EXPECT_EQ(square.length, 4);
}

struct Scene {
  std::vector<std::unique_ptr<Shape>> shapes;
  Shape* loose = nullptr;
};

constexpr Element any_shape{sizeof(Shape), alignof(Shape), cuctor::dynamic};
constexpr Field scene_fields[] = {Field::vector(".shapes", 0, element<void*>(3)),
                                  Field::pointer(".loose", 24, any_shape), Field::end(),
                                  Field::unique("", 0, any_shape), Field::end()};

TEST_F(CodePointers, ABasePointerTakesItsWholeObject) {
  Scene& scene = define_file<Scene>("scene", constant_symbol(0), scene_fields);
  const auto squares = std::make_unique<Square[]>(3);
  squares[2].length = 9;
  write(scene).loose = &squares[1];
  write(scene).shapes.push_back(std::make_unique<Square>());
  const auto first_shape = [&] { return peek(in_kernel(scene)->shapes.data())->get(); };
  EXPECT_EQ(vtable_at(first_shape()), table() + 7);
  EXPECT_EQ(peek(static_cast<Square*>(first_shape()))->name, 7);
  const Square* next = static_cast<Square*>(in_kernel(scene)->loose) + 1;
  EXPECT_EQ(vtable_at(next), table() + 2);
  EXPECT_EQ(*peek(&next->length), 9);

  write(scene).shapes[0].reset();
  write(scene).shapes[0] = std::make_unique<Circle>();
  EXPECT_EQ(vtable_at(first_shape()), table() + 12);
}

TEST_F(CodePointers, AClassThatIsNotListedIsRefusedByName) {
  Scene& scene = define_file<Scene>("scene", constant_symbol(0), scene_fields);
  write(scene).shapes.push_back(std::make_unique<Unlisted>());
  EXPECT_CONTAINS(
      refusal(),
      "'scene.shapes[0]' points to an object of class 'fixture::(anonymous namespace)::Unlisted'");
  const auto loose = std::move(write(scene).shapes[0]);
  write(scene).loose = loose.get();
  EXPECT_CONTAINS(refusal(), "'scene.loose' points to an object of class");
  write(scene).loose = nullptr;
  define_file<Unlisted>("shape", constant_symbol(1), circle_fields);
  EXPECT_CONTAINS(refusal(), "'shape' is of class");
}

TEST_F(CodePointers, ASymbolCopyOfAnotherObjectGetsTheDevicesVtable) {
  Square& square = define_file<Square>("square", constant_symbol(0), square_fields);
  Square other;
  other.length = 5;
  ASSERT_CUDA(
      cudaMemcpyToSymbol(static_cast<void*>(&square), static_cast<void*>(&other), sizeof other));
  EXPECT_EQ(vtable_at(on_device(square)), table() + 2);
  EXPECT_EQ(cuctor::read(square).length, 5);
}

TEST_F(CodePointers, FunctionsAreRelocatedBothWays) {
  static constexpr Field fields[] = {Field::function("", 0), Field::end()};
  const std::uintptr_t on_the_device[] = {0x10, 0x20};
  for (const int i : {0, 1})
    ASSERT_CUDA(cudaMemcpyToSymbol(constant_symbol(22 + i).twin, &on_the_device[i], 8));
  Function& stage =
      define_file<Function>("stage", device_symbol(0), fields, &Description::written_by_kernels);
  auto* device = reinterpret_cast<std::uintptr_t*>(on_device(stage));
  write(stage) = twice;
  EXPECT_EQ(*peek(device), 0x10U);
  poke(device, 0x20);
  EXPECT_EQ(cuctor::read(stage), &thrice);

  // As the first word of a pointer to a virtual member function.
  write(stage) = reinterpret_cast<Function>(17);
  EXPECT_EQ(*peek(device), 17U);
  write(stage) = unlisted;
  EXPECT_CONTAINS(refusal(), "'stage' points to a host function");
}

}  // namespace
}  // namespace fixture
