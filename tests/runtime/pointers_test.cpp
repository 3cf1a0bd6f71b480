// Plain pointers in host-built objects.

#include <array>
#include <cstdlib>
#include <memory>

#include "fixture.h"

namespace fixture {
namespace {

struct Span {
  const void* begin;
  const void* end;
};

constexpr Field span_fields[] = {Field::pointer(".begin", 0, untyped),
                                 Field::pointer(".end", 8, untyped), Field::end()};

template <class Char>
constexpr Field text_fields[] = {Field::text(".begin", 0, sizeof(Char)),
                                 Field::text(".end", 8, sizeof(Char)), Field::end()};

class Pointers : public Runtime {
 protected:
  Span& define_span(Span value, const Field* fields = span_fields) {
    Span& span = define<Span>("span", constant_symbol(0), fields, [&](Span& x) { x = value; });
    end_file();
    return span;
  }

  template <class Char>
  static std::basic_string<Char> text_of(const Span& twin) {
    const Span span = *in_kernel(twin);
    const auto* begin = static_cast<const Char*>(span.begin);
    return peek_text(begin, static_cast<const Char*>(span.end) - begin);
  }
};

TEST_F(Pointers, LeadIntoTheObjectAndToItsEnd) {
  struct Whole {
    Span span;
    char bytes[symbol_size - sizeof(Span)];
  };
  Whole& whole = define<Whole>("whole", constant_symbol(1), span_fields,
                               [](Whole& x) { x.span = {x.bytes, &x + 1}; });
  end_file();
  EXPECT_EQ(in_kernel(whole)->span.begin, on_device(whole)->bytes);
  EXPECT_EQ(in_kernel(whole)->span.end, on_device(whole) + 1);
}

TEST_F(Pointers, LeadToLaterAndToDeviceBuiltObjects) {
  const Span& span = define_span({device_symbol(0).twin, constant_symbol(1).twin});
  int& later = define_int("later", device_symbol(0), 5);
  Tracer& tracer = define_tracer('a', constant_symbol(1));
  end_file();
  printed_by(cuctor::initialize);
  EXPECT_EQ(in_kernel(span)->begin, on_device(later));
  EXPECT_EQ(in_kernel(span)->end, on_device(tracer));
}

TEST_F(Pointers, LeadIntoVariablesThatWereNotRewritten) {
  const Span& span = define_span({plain_table() + 3, nullptr});
  EXPECT_EQ(in_kernel(span)->begin, on_device(*plain_table()) + 3);
  EXPECT_EQ(in_kernel(span)->end, nullptr);
}

TEST_F(Pointers, MayBeUnaligned) {
  struct __attribute__((packed)) Packed {
    char tag;
    const char* text;
    const void* self;
  };
  static constexpr Field fields[] = {Field::text(".text", 1, 1),
                                     Field::pointer(".self", 9, untyped), Field::end()};
  Packed& packed =
      define<Packed>("packed", constant_symbol(0), fields, [](Packed& x) { x = {'x', "abc", &x}; });
  end_file();
  EXPECT_EQ(peek_text<char>(in_kernel(packed)->text, 3), "abc");
  EXPECT_TRUE(in_kernel(packed)->self == on_device(packed));
}

TEST_F(Pointers, IntoOneLiteralKeepTheirDistance) {
  const char* text = "a whole string";
  const Span& span = define_span({text + 2, text + 15}, text_fields<char>);
  EXPECT_EQ(text_of<char>(span), std::string("whole string", 13));
  EXPECT_EQ(*peek(static_cast<const char*>(in_kernel(span)->begin) - 2), 'a');
}

TEST_F(Pointers, IntoWideLiteralsPassZeroBytes) {
  const char32_t* text = U"wide text";
  EXPECT_TRUE(text_of<char32_t>(define_span({text, text + 9}, text_fields<char32_t>)) == text);
}

TEST_F(Pointers, IntoTextWithNullsTakeAllOfIt) {
  static constexpr char text[] = "one\0two\0three\0four";
  const Span& span = define_span({text, nullptr}, text_fields<char>);
  EXPECT_EQ(peek_text(static_cast<const char*>(in_kernel(span)->begin), sizeof text),
            std::string(text, sizeof text));
}

TEST_F(Pointers, ToCudaMemoryStayAsTheyAre) {
  using Pointers = std::array<void*, 6>;
  static constexpr Field fields[] = {Field::array("", 0, 6, element<void*>(2)), Field::end(),
                                     Field::pointer("", 0, untyped), Field::end()};
  alignas(4096) static char registered_later[4096];
  Pointers values{};
  ASSERT_CUDA(cudaMalloc(&values[0], 100));
  ASSERT_CUDA(cudaMallocManaged(&values[1], 100));
  ASSERT_CUDA(cudaMallocHost(&values[2], 100));
  values[3] = static_cast<char*>(values[0]) + 100;
  values[4] = managed_symbol().twin;
  values[5] = registered_later;
  const Pointers& pointers =
      define<Pointers>("pointers", constant_symbol(0), fields, [&](Pointers& x) { x = values; });
  end_file();
  ASSERT_CUDA(cudaHostRegister(registered_later, sizeof registered_later, cudaHostRegisterDefault));
  EXPECT_EQ(*in_kernel(pointers), values);
  ASSERT_CUDA(cudaHostUnregister(registered_later));
}

TEST_F(Pointers, ToMemoryLostInAResetAreRefusedEvenIfItsAddressIsReused) {
  void* memory = nullptr;
  ASSERT_CUDA(cudaMalloc(&memory, 1000));
  define_span({nullptr, memory});
  EXPECT_EQ(first_int(), 0);
  ASSERT_CUDA(cudaDeviceReset());
  EXPECT_CONTAINS(refusal(), "'span.end' points to CUDA memory that has been freed");
  ASSERT_CUDA(cudaMalloc(&memory, 1000));
  EXPECT_CONTAINS(refusal(), "'span.end' points to CUDA memory that has been freed");
}

TEST_F(Pointers, ToHostMemoryAreRefusedWithTheWaysOut) {
  const std::unique_ptr<void, void (*)(void*)> on_host(std::malloc(16), std::free);
  define_span({on_host.get(), nullptr});
  const std::string message = refusal();
  EXPECT_CONTAINS(
      message,
      "scene.cu:10: error: cuctor cannot upload 'span': 'span.begin' points to host memory");
  for (const char* way : {"std::vector", "managed memory", "CUCTOR_HOST_POINTER"})
    EXPECT_CONTAINS(message, way);
}

TEST_F(Pointers, ToWritableTextAreRefused) {
  static char text[] = "may change";
  define_span({text, nullptr}, text_fields<char>);
  EXPECT_CONTAINS(refusal(), "'span.begin' points to host memory");
}

TEST_F(Pointers, IntoAConstantTableTakeAllOfItWithItsAlignment) {
  alignas(1024) static const float weights[] = {1, 0, 2};
  static constexpr Field fields[] = {Field::pointer(".begin", 0, element<float>()), Field::end()};
  const auto* copy =
      static_cast<const float*>(in_kernel(define_span({weights + 1, nullptr}, fields))->begin);
  EXPECT_EQ(*peek(copy - 1), 1);
  EXPECT_EQ(*peek(copy + 1), 2);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy - 1) % 1024, 0U);
}

TEST_F(Pointers, ToReadOnlyDataOfUnknownTypeAreRefused) {
  static const float weights[] = {1, 0, 2};
  define_span({weights + 1, nullptr});
  EXPECT_CONTAINS(refusal(), "'span.begin' points to host memory");
}

TEST_F(Pointers, ToHostFunctionsAreRefused) {
  static constexpr Field fields[] = {Field::function(".begin", 0), Field::function(".end", 8),
                                     Field::end()};
  define_span({nullptr, reinterpret_cast<void*>(&first_int)}, fields);
  EXPECT_CONTAINS(refusal(), "'span.end' points to a host function");
}

TEST_F(Pointers, StopTheProgramByDefaultButInitializeReturns) {
  const int on_host = 0;
  define_span({&on_host, nullptr});
  cuctor::set_error_handler(nullptr);
  EXPECT_DEATH(first_int(), "'span.begin' points to host memory");
  testing::internal::CaptureStderr();
  EXPECT_EQ(cuctor::initialize(), cudaErrorInvalidDevicePointer);
  EXPECT_CONTAINS(testing::internal::GetCapturedStderr(), "'span.begin' points to host memory");
}

}  // namespace
}  // namespace fixture
