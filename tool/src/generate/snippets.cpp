#include "generate/snippets.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

#include "generate/editor.h"

namespace cuctor {

namespace {

/// Each class with such members gets a function, so the text grows with the number of types.
class NullMembers {
 public:
  std::string write(const Layout& type) {
    const std::string statements = statements_for(type, "static_cast<char*>(cuctor_at)", 0);
    return functions_ + statements;
  }

 private:
  std::string statements_for(const Layout& type, const std::string& at, unsigned depth) {
    if (type.kind == Layout::Kind::member_offset) return "::cuctor::set_null_member(" + at + "); ";
    if (type.kind != Layout::Kind::array) {
      const std::string& function = function_for(type);
      return function.empty() ? "" : function + "(" + at + "); ";
    }
    const std::string index = "cuctor_i" + std::to_string(depth);
    const std::string body = statements_for(
        *type.element, llvm::formatv("{0} + {1} * {2}", at, index, type.element->size), depth + 1);
    if (body.empty()) return "";
    return llvm::formatv("for (unsigned long {0} = 0; {0} != {1}; ++{0}) {2}", index, type.count,
                         body);
  }

  const std::string& function_for(const Layout& type) {
    const auto [known, is_new] = names_.try_emplace(&type);
    if (!is_new) return known->second;
    std::string body;
    for (const Layout::Member& member : type.members) {
      body += statements_for(*member.type, "cuctor_part + " + std::to_string(member.offset), 0);
      if (type.kind == Layout::Kind::union_of) break;
    }
    if (body.empty()) return known->second;
    known->second = "cuctor_null_" + std::to_string(++count_);
    functions_ +=
        llvm::formatv("const auto {0} = [&](char* cuctor_part) {{ {1}}; ", known->second, body);
    return known->second;
  }

  std::map<const Layout*, std::string> names_;
  std::string functions_;
  unsigned count_ = 0;
};

}  // namespace

size_t length_of_piece(llvm::StringRef code) {
  if (!code.starts_with("\"")) return 1;
  size_t end = 1;
  while (end < code.size() && code[end] != '"') end += code[end] == '\\' ? 2 : 1;
  return end + 1;
}

std::string filled(const std::string& code, size_t indent) {
  std::string text;
  size_t line_start = 0;
  // The last places where the line could end: between two items, and in front of a first one.
  size_t between = 0;
  size_t inside = 0;
  for (llvm::StringRef rest = code; !rest.empty();) {
    const llvm::StringRef so_far = text;
    if ((rest[0] == ' ' && (so_far.ends_with(",") || so_far.ends_with("&&"))) ||
        (rest[0] == '.' && so_far.ends_with(")")))
      between = text.size();
    if (so_far.ends_with(" =") || so_far.ends_with("(") || so_far.ends_with(") "))
      inside = rest[0] != ')' ? text.size() : inside;
    const llvm::StringRef piece = rest.take_front(length_of_piece(rest));
    rest = rest.drop_front(piece.size());
    text += piece;
    if (piece == "\n") line_start = text.size();
    const size_t end = between > line_start + indent ? between : inside;
    if (text.size() - line_start <= line_width || end <= line_start + indent) continue;
    const size_t first = text[end - 1] == ' ' ? end - 1 : end;
    text.replace(first, end - first + (text[end] == ' ' ? 1 : 0), "\n" + std::string(indent, ' '));
    line_start = first + 1;
    between = inside = 0;
  }
  return text + "\n";
}

std::string line_directive(unsigned line) { return "#line " + std::to_string(line) + "\n"; }

Names NamePool::take(llvm::StringRef identifier) {
  // A name with two underscores in a row is reserved.
  const std::string base = identifier.trim('_').empty() ? "object" : identifier.trim('_').str();
  std::string stem = base;
  while (!taken_.insert(stem).second) stem = base + "_" + std::to_string(++repeats_[base] + 1);
  return {stem};
}

std::string keyword_of(Memory memory) { return ("__" + name_of(memory) + "__").str(); }

std::string comment_on(const Decision& decision) {
  const char* fate = "constructed on the host, uploaded before the first launch";
  if (decision.object->unmarked) {
    fate = decision.strategy == Strategy::bake ? "the device's copy of this constant"
                                               : "the device's copy, which gets the host's value";
  } else if (decision.strategy == Strategy::storage) {
    fate = "storage alone";
  } else if (decision.strategy == Strategy::bake) {
    fate = decision.is_folded ? "constructed at build time, folded into the kernels that read it"
                              : "constructed at build time";
  } else if (decision.strategy == Strategy::device) {
    fate = "constructed by a kernel, once in each context";
  } else if (decision.object->memory == Memory::managed) {
    fate = "constructed in place by the host";
  }
  return llvm::formatv("// {0}: {1}.\n", quote(decision.object->identifier), fate);
}

std::string construct_statement(const std::string& type, const Initializer& initializer,
                                const Macros& macros, bool in_function) {
  const auto own = [&](const std::string& code) { return macros.shield(code, initializer.line); };
  std::string start = own("::new (cuctor_at) " + type);
  const std::string text = llvm::StringRef(initializer.text).trim(" \t").str();
  switch (initializer.form) {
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
      if (in_function)
        return own("::new (cuctor_at) ::cuctor::Holder<" + type + ">") + "{" + text + "};";
      return "struct cuctor_holder { " + type + " cuctor_value = " + text + "; }; " +
             own("::new (cuctor_at) cuctor_holder;");
  }
  llvm_unreachable("unknown form of initializer");
}

std::string construct_element_statement(const std::string& type) {
  return llvm::formatv(
      "if (void* cuctor_element = ::cuctor::element_of_thread<{0}>(cuctor_at)) "
      "::new (cuctor_element) ::cuctor::ElementOf<{0}>;",
      type);
}

std::string null_member_statements(const Layout& type) { return NullMembers().write(type); }

}  // namespace cuctor
