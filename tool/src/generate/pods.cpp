#include "generate/pods.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>

#include "generate/pod_members.h"
#include "generate/snippets.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

std::string bound(uint64_t count) { return "[" + std::to_string(count) + "]"; }

bool is_class(const Layout& type) {
  return type.kind == Kind::record || type.kind == Kind::union_of;
}

llvm::StringRef keyword_for(const Layout& type) {
  return type.kind == Kind::union_of ? "union" : "struct";
}

std::vector<PodField> with_padding(const std::vector<PodField>& fields, const Layout& type) {
  llvm::StringMap<unsigned> taken;
  for (const PodField& field : fields) take_name(taken, field.name);
  std::vector<PodField> padded;
  uint64_t end = 0;
  const auto pad_to = [&](uint64_t offset) {
    if (end < offset) padded.push_back(bytes_field(take_name(taken, "padding"), end, offset - end));
  };
  if (type.kind == Kind::union_of) {
    if (fields.empty() || fields.front().size < type.size) pad_to(type.size);
    padded.insert(padded.begin(), fields.begin(), fields.end());
    return padded;
  }
  for (const PodField& field : fields) {
    pad_to(field.offset);
    padded.push_back(field);
    end = field.offset + field.size;
  }
  pad_to(type.size);
  return padded;
}

}  // namespace

PodField bytes_field(std::string name, uint64_t offset, uint64_t size) {
  return {std::move(name), offset, size, {"unsigned char", bound(size), 1, "", false}};
}

std::string PodType::qualified() const {
  llvm::StringRef name = base;
  const bool is_pod =
      !keyword.empty() || name.consume_front("struct ") || name.consume_front("union ");
  return ((is_pod ? "::cuctor_pod::" : "") + name + bounds).str();
}

std::string PodType::declaring(const std::string& name) const {
  const std::string type = qualified();
  return type.substr(0, type.size() - bounds.size()) + " " + name + bounds;
}

const Layout* Pods::without_wrappers(const Layout* type) {
  if (type->kind != Kind::record || !type->spelling.empty() || type->members.size() != 1)
    return type;
  const Layout::Member& only = type->members.front();
  const bool is_base =
      only.id.empty() && only.type->kind == Kind::record && only.type->spelling.empty();
  return is_base && only.type->size == type->size && only.type->alignment == type->alignment
             ? without_wrappers(only.type)
             : type;
}

const std::string& Pods::name_of(const Layout& type) {
  const auto [known, is_new] = names_.try_emplace(&type);
  if (is_new) known->second = take_name(taken_, short_name_of(type));
  return known->second;
}

PodType Pods::pointer_to(const Layout& target) {
  std::string name = "void";
  if (target.number.is_exact) name = target.number.name;
  if (!target.spelling.empty()) name = (keyword_for(target) + " " + name_of(target)).str();
  return {name + "*", "", word_size};
}

PodType Pods::type_of(const Layout& type) {
  if (type.kind == Kind::array) {
    PodType array = type_of(*type.element);
    array.bounds.insert(0, bound(type.count));
    return array;
  }
  if (is_class(type) || type.is_container()) {
    const Layout& inner = *without_wrappers(&type);
    const Pod& pod = of(inner);
    return {pod.name, "", pod.alignment, keyword_for(inner)};
  }
  if (type.holds_address() && type.size == word_size)
    return type.kind == Kind::vtable ? PodType{"void*", "", word_size} : pointer_to(*type.element);
  if (type.holds_address()) return {"void*", bound(type.size / word_size), word_size, "", false};
  const Number& number = type.number;
  return {number.name, type.size == number.size ? "" : bound(type.size / number.size), number.size,
          "", number.is_exact};
}

std::vector<PodField> Pods::fields_of_class(const Layout& type) {
  std::vector<PodField> fields = arrange_members(type);
  for (PodField& field : fields) {
    if (field.layout != nullptr) field.type = type_of(*field.layout);
  }
  return with_padding(fields, type);
}

std::vector<PodField> Pods::fields_of_container(const Layout& type) {
  const PodType element = pointer_to(*type.element);
  const auto pointer = [&](const char* name, uint64_t index) {
    return PodField{name, index * word_size, word_size, element};
  };
  switch (type.kind) {
    case Kind::vector:
      return {pointer("begin", 0), pointer("end", 1), pointer("end_of_capacity", 2)};
    case Kind::string:
      return {pointer("data", 0),
              {"size", word_size, word_size, {"unsigned long", "", word_size}},
              bytes_field("short_text", 2 * word_size, 2 * word_size)};
    case Kind::buckets:
      return {{"buckets", 0, word_size, {"void**", "", word_size}},
              {"count", word_size, word_size, {"unsigned long", "", word_size}}};
    case Kind::chain:
    case Kind::unique:
    case Kind::unique_array:
      return {pointer("owned", 0)};
    default:
      return {{"words", 0, type.size, {"void*", bound(type.size / word_size), word_size}}};
  }
}

const Pod& Pods::of(const Layout& type) {
  if (const auto known = pods_.find(&type); known != pods_.end()) return known->second;
  Pod pod{name_of(type), is_class(type) ? fields_of_class(type) : fields_of_container(type)};
  uint64_t natural = 1;
  bool is_packed = false;
  for (const PodField& field : pod.fields) {
    natural = std::max(natural, field.type.alignment);
    is_packed |= field.offset % field.type.alignment != 0;
  }
  pod.alignment = std::gcd(type.alignment, type.size);
  define(keyword_for(type), pod,
         is_packed || pod.alignment < natural
             ? llvm::formatv("__attribute__((packed, aligned({0}))) ", pod.alignment).str()
         : pod.alignment > natural ? llvm::formatv("alignas({0}) ", pod.alignment).str()
                                   : "");
  classes_.push_back(&type);
  return pods_[&type] = std::move(pod);
}

PodType Pods::add_packed(llvm::StringRef name, const std::vector<PodField>& fields) {
  const Pod pod{take_name(taken_, name.str()), fields};
  define("struct", pod, "__attribute__((packed)) ");
  return {pod.name, "", 1, "struct"};
}

void Pods::define(llvm::StringRef keyword, const Pod& pod, const std::string& attributes) {
  llvm::StringSet<> names;
  for (const PodField& field : pod.fields) names.insert(field.name);
  const std::string head = llvm::formatv("{0} {1}{2} {{", keyword, attributes, pod.name);
  std::string line = head;
  std::string lines = head + "\n";
  for (const auto& [name, offset, size, type, layout, member, comment] : pod.fields) {
    // A field may hide the name of a POD.
    const bool is_hidden = !type.keyword.empty() && names.contains(type.base);
    const std::string field =
        llvm::formatv("{0}{1} {2}{3};{4}", is_hidden ? type.keyword.str() + " " : "", type.base,
                      name, type.bounds, comment.empty() ? "" : "  // " + comment);
    line += " " + field;
    lines += "  " + field + "\n";
  }
  line += " };";
  const bool fits = line.size() <= line_width && !llvm::StringRef(line).contains("//");
  text_ += fits ? line + "\n" : lines + "};\n";
}

std::string Pods::write() const {
  if (text_.empty()) return "";
  // Another file may have another POD of the same name.
  const std::string opening = "namespace cuctor_pod { namespace {";
  const std::string line = opening + " " + llvm::StringRef(text_).rtrim().str() + " } }";
  const bool fits = line.size() <= line_width && !llvm::StringRef(line).contains('\n');
  return fits ? line + "\n" : opening + "\n" + text_ + "} }\n";
}

}  // namespace cuctor
