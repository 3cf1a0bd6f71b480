#include "generate/snippets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/editor.h"

namespace cuctor {

namespace {

std::string null_members(const Layout& type, const std::string& offset, unsigned depth) {
  const auto is_one = [](const Part& part) {
    return part.type->kind == Layout::Kind::member_offset && !part.is_owned;
  };
  if (!find_part({&type}, is_one)) return "";
  if (type.kind == Layout::Kind::member_offset)
    return "::cuctor::set_null_member(cuctor_at, " + offset + "); ";
  if (type.kind == Layout::Kind::array) {
    const std::string index = "cuctor_i" + std::to_string(depth);
    return llvm::formatv(
        "for (unsigned long {0} = 0; {0} != {1}; ++{0}) {{ {2}} ", index, type.count,
        null_members(*type.element,
                     llvm::formatv("{0} + {1} * {2}", offset, index, type.element->size),
                     depth + 1));
  }
  std::string text;
  for (const Layout::Member& member : type.members) {
    text += null_members(*member.type, offset + " + " + std::to_string(member.offset), depth);
    if (type.kind == Layout::Kind::union_of) break;
  }
  return text;
}

}  // namespace

Names NamePool::take(llvm::StringRef identifier) {
  // A name with two underscores in a row is reserved.
  const std::string base = identifier.trim('_').empty() ? "object" : identifier.trim('_').str();
  std::string stem = base;
  while (!taken_.insert(stem).second) stem = base + "_" + std::to_string(++repeats_[base] + 1);
  return {stem};
}

std::string keyword_of(Memory memory) { return ("__" + name_of(memory) + "__").str(); }

std::string pod_assertion(const std::string& pod) {
  return "static_assert(::cuctor::is_pod<" + pod + ">, \"storage must be a POD\");\n";
}

std::string comment_on(const Decision& decision) {
  const std::string subject = "// " + quote(decision.object->identifier);
  if (decision.strategy == Strategy::storage) return subject + " is storage alone.\n";
  if (decision.strategy == Strategy::bake)
    return subject + " is baked: these bytes are what its init function gives.\n";
  if (decision.strategy == Strategy::device) {
    return subject + " is constructed by a kernel, once in each context.\n";
  }
  if (decision.object->memory == Memory::managed) {
    return subject + " is constructed in place by the host.\n";
  }
  return subject + " is constructed on the host, and uploaded with cudaMemcpyToSymbolAsync.\n";
}

std::string construct_statement(const std::string& type, Declarator::Form form,
                                llvm::StringRef initializer, bool in_function) {
  std::string start = "::new (cuctor_at) " + type;
  const std::string text = initializer.trim(" \t").str();
  switch (form) {
    case Declarator::Form::none:
    case Declarator::Form::direct:
      append_code(start, text);
      return start + ";";
    case Declarator::Form::value:
      return start + "(" + text + ");";
    case Declarator::Form::text:
      return start + "{" + text + "};";
    case Declarator::Form::convert:
      // A new-expression cannot copy-initialize, but a member can be. Its own initializer allows
      // narrowing, as the user's did, but cannot name a function's variables.
      if (in_function) return "::new (cuctor_at) ::cuctor::Holder<" + type + ">{" + text + "};";
      return "struct CuctorHolder { " + type + " cuctor_value = " + text +
             "; }; ::new (cuctor_at) CuctorHolder;";
  }
  llvm_unreachable("unknown form of initializer");
}

std::string construct_element_statement(const std::string& type) {
  return llvm::formatv(
      "if (void* cuctor_element = ::cuctor::element_of_thread<{0}>(cuctor_at)) "
      "::new (cuctor_element) ::cuctor::ElementOf<{0}>;",
      type);
}

std::string byte_initializer(llvm::StringRef bytes) {
  constexpr size_t bytes_per_line = 16;
  std::string text;
  for (const auto& [index, byte] : llvm::enumerate(bytes.rtrim('\0'))) {
    text += index % bytes_per_line == 0 ? "\n    0x" : " 0x";
    text +=
        llvm::utohexstr(static_cast<unsigned char>(byte), /*LowerCase=*/true, /*Width=*/2) + ",";
  }
  return text.empty() ? "{}" : "{{" + text + "\n}}";
}

std::string null_member_statements(const Layout& type) { return null_members(type, "0", 0); }

}  // namespace cuctor
