#include "generate/literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace cuctor {
namespace {

using Kind = Layout::Kind;

constexpr size_t longest_unlabelled = 72;

template <class T>
T load(llvm::StringRef bytes) {
  T value{};
  std::memcpy(&value, bytes.begin(), std::min(sizeof value, bytes.size()));
  return value;
}

/// Absent for a signaling NaN, which nvcc would make a quiet one.
template <class Real>
std::optional<std::string> real_literal(llvm::StringRef bytes, const std::string& suffix) {
  const auto value = load<Real>(bytes);
  const std::string sign = std::signbit(value) ? "-" : "";
  if (std::isinf(value)) return sign + "__builtin_huge_val" + suffix + "()";
  if (std::isnan(value)) {
    const uint64_t quiet = uint64_t{1} << (std::numeric_limits<Real>::digits - 2);
    const auto bits = load<uint64_t>(bytes);
    if ((bits & quiet) == 0) return std::nullopt;
    const uint64_t payload = bits & (quiet - 1);
    return sign + "__builtin_nan" + suffix + "(\"" +
           (payload != 0 ? "0x" + llvm::utohexstr(payload, /*LowerCase=*/true) : "") + "\")";
  }
  // The fewest digits that give the same value back.
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

std::optional<std::string> number_literal(const Number& number, llvm::StringRef bytes) {
  const auto bits = load<uint64_t>(bytes);
  switch (number.kind) {
    case Number::Kind::boolean:
      return bits <= 1 ? std::optional(bits == 1 ? "true" : "false") : std::nullopt;
    case Number::Kind::real:
      return number.size == sizeof(float) ? real_literal<float>(bytes, "f")
                                          : real_literal<double>(bytes, "");
    case Number::Kind::unsigned_integer:
      if (!number.is_exact) return "0x" + llvm::utohexstr(bits, /*LowerCase=*/true);
      return std::to_string(bits) + (bits > INT32_MAX ? "u" : "");
    case Number::Kind::signed_integer:
      break;
  }
  const int64_t value = llvm::SignExtend64(bits, 8 * number.size);
  // No literal is as large as the least value is small.
  return value == INT64_MIN ? std::to_string(value + 1) + " - 1" : std::to_string(value);
}

class LiteralWriter {
 public:
  /// Each field of `labelled` gets a line of its own, with its name.
  explicit LiteralWriter(Pods& pods, const Layout* labelled = nullptr)
      : pods_(pods), labelled_(labelled) {}

  /// False if no literal has these bits.
  bool add(const Layout& type, llvm::StringRef bytes) {
    if (type.kind == Kind::array) {
      return add_elements(bytes, type.element->size,
                          [&](llvm::StringRef each) { return add(*type.element, each); });
    }
    if (type.kind == Kind::record || type.kind == Kind::union_of) return add_class(type, bytes);
    if (type.size == type.number.size) return add(type.number, bytes);
    return add_numbers(type.number, bytes);
  }

  bool add_numbers(const Number& number, llvm::StringRef bytes) {
    return add_elements(bytes, number.size,
                        [&](llvm::StringRef each) { return add(number, each); });
  }

  std::string text;

 private:
  bool add(const Number& number, llvm::StringRef bytes) {
    const std::optional<std::string> literal = number_literal(number, bytes);
    text += literal.value_or("");
    return literal.has_value();
  }

  bool add_elements(llvm::StringRef bytes, size_t size,
                    llvm::function_ref<bool(llvm::StringRef)> add_one) {
    text += "{";
    // Those that are left out are zero.
    for (size_t at = 0, end = bytes.rtrim('\0').size(); at < end; at += size) {
      if (at != 0) text += ", ";
      if (!add_one(bytes.substr(at, size))) return false;
    }
    text += "}";
    return true;
  }

  bool add_class(const Layout& type, llvm::StringRef bytes) {
    const Pod& pod = pods_.of(*Pods::without_wrappers(&type));
    const llvm::StringRef value = bytes.rtrim('\0');
    llvm::ArrayRef<PodField> fields = pod.fields;
    if (value.empty()) fields = {};
    if (type.kind == Kind::union_of && !value.empty()) {
      fields = fields.take_front();
      if (value.size() > fields.front().size) return false;
    }
    text += "{";
    for (const PodField& field : fields) {
      if (&field != fields.begin()) text += &type == labelled_ ? "," : ", ";
      if (&type == labelled_) text += "\n    /*" + field.name + "=*/";
      const llvm::StringRef part = bytes.substr(field.offset, field.size);
      if (!(field.layout != nullptr ? add(*field.layout, part) : add_numbers({}, part)))
        return false;
    }
    text += "}";
    return true;
  }

  Pods& pods_;
  const Layout* labelled_;
};

std::string string_of_bytes(llvm::StringRef bytes) {
  constexpr size_t longest_line = 92;
  std::string text = "\n    \"";
  size_t line_start = text.size();
  for (const unsigned char byte : bytes) {
    if (text.size() - line_start > longest_line - 4) {
      text += "\"\n    \"";
      line_start = text.size();
    }
    if (llvm::isPrint(static_cast<char>(byte)) &&
        !llvm::StringRef("\"\\?").contains(static_cast<char>(byte))) {
      text += static_cast<char>(byte);
    } else {
      text += {'\\', static_cast<char>('0' + (byte >> 6)), static_cast<char>('0' + (byte >> 3 & 7)),
               static_cast<char>('0' + (byte & 7))};
    }
  }
  return text + "\"";
}

/// A string is the cheapest form by far, but it ends with a zero. What follows the last zero is
/// listed in words.
Literal dense_literal(llvm::StringRef bytes, llvm::StringRef object, Pods& pods) {
  const size_t text_size = bytes.size() > largest_listed ? bytes.rfind('\0') + 1 : 0;
  const size_t words = (bytes.size() - text_size) / word_size;
  const size_t rest = text_size + words * word_size;
  std::vector<PodField> fields;
  LiteralWriter writer(pods);
  const auto add_field = [&](PodField field) {
    writer.text += fields.empty() ? "{" : ", ";
    fields.push_back(std::move(field));
  };
  if (text_size != 0) {
    add_field(bytes_field("text", 0, text_size));
    writer.text += string_of_bytes(bytes.take_front(text_size).rtrim('\0'));
  }
  if (words != 0) {
    const Number word{Number::Kind::unsigned_integer, "unsigned long long", word_size};
    add_field(
        {"words", text_size, rest - text_size, {word.name, "[" + std::to_string(words) + "]"}});
    writer.add_numbers(word, bytes.slice(text_size, rest));
  }
  if (rest != bytes.size()) {
    add_field(bytes_field("bytes", rest, bytes.size() - rest));
    writer.add_numbers({}, bytes.substr(rest));
  }
  return {pods.add_packed(("bits_of_" + object).str(), fields), writer.text + "}"};
}

}  // namespace

Literal literal_of(const Layout& type, llvm::StringRef bytes, llvm::StringRef object,
                   bool has_builtins, Pods& pods) {
  if (bytes.rtrim('\0').empty()) return {pods.type_of(type), "{}"};
  LiteralWriter writer(pods);
  if (bytes.size() > largest_listed || !writer.add(type, bytes) ||
      (!has_builtins && llvm::StringRef(writer.text).contains("__builtin_")))
    return dense_literal(bytes, object, pods);
  if (writer.text.size() <= longest_unlabelled) return {pods.type_of(type), writer.text};
  LiteralWriter labelled(pods, &type);
  labelled.add(type, bytes);
  return {pods.type_of(type), labelled.text};
}

}  // namespace cuctor
