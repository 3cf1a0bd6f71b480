#include "generate/spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuctor {

std::string Spelling::substitute(const Span& span, std::vector<Substitution> substitutions) {
  llvm::stable_sort(substitutions, [](const Substitution& a, const Substitution& b) {
    return a.first.begin < b.first.begin;
  });
  std::string text;
  Position done = span.begin;
  bool drops_space = true;
  const auto copy_up_to = [&](const Position& end) {
    const std::string part = editor_.text({done, end});
    append_code(text, drops_space ? llvm::StringRef(part).ltrim(" \t") : part);
  };
  for (const auto& [replaced, replacement] : substitutions) {
    copy_up_to(replaced.begin);
    append_code(text, replacement);
    done = replaced.end;
    drops_space = replacement.empty() && (text.empty() || text.back() == ' ');
  }
  copy_up_to(span.end);
  return text;
}

std::string Spelling::as_typedef(llvm::ArrayRef<std::string> aliases, bool is_const) {
  if (declaration_.declarators.front().deduced_type) {
    std::vector<std::string> typedefs;
    for (const auto& [declarator, alias] : llvm::zip_equal(declaration_.declarators, aliases)) {
      const std::string printed = declarator.deduced_type.value_or("");
      const auto [before, after] = llvm::StringRef(printed).rsplit('@');
      typedefs.push_back(printed.empty() ? std::string(is_const ? "typedef const " : "typedef ") +
                                               macros_.shield("::cuctor::Deduced") + "<decltype(" +
                                               initializer(declarator) + ")> " + alias + ";"
                                         : ("typedef " + before + alias + after + ";").str());
    }
    return llvm::join(typedefs, " ");
  }

  std::vector<Substitution> substitutions;
  const auto cut = [&](llvm::ArrayRef<Span> spans) {
    for (const Span& span : spans) {
      if (!span.empty()) substitutions.emplace_back(span, "");
    }
  };
  cut(declaration_.template_header);
  cut(declaration_.specifiers);
  cut(declaration_.attributes);
  for (const auto& [declarator, alias] : llvm::zip_equal(declaration_.declarators, aliases)) {
    substitutions.emplace_back(declarator.name, alias);
    if (const std::optional<Position>& bound = declarator.missing_bound) {
      substitutions.emplace_back(Span{*bound, *bound}, declarator.bound);
    }
    cut(declarator.specifiers);
    cut(declarator.attributes);
    cut(declarator.tail);
  }
  return "typedef " + substitute(declaration_.whole, std::move(substitutions));
}

std::string Spelling::initializer(const Declarator& declarator,
                                  std::vector<Substitution> substitutions) {
  if (!declarator.equals.empty()) substitutions.emplace_back(declarator.equals, "");
  return substitute(declarator.tail, std::move(substitutions));
}

std::string Spelling::words(llvm::ArrayRef<Span> spans) {
  std::string text;
  for (const Span& span : spans) text += editor_.text(span) + " ";
  return text;
}

std::string Spelling::attributes(const Declarator& declarator) {
  // The standard's attributes must come before GNU's.
  std::vector<Span> spans = declaration_.attributes;
  llvm::append_range(spans, declarator.attributes);
  std::stable_partition(spans.begin(), spans.end(), [&](const Span& span) {
    const std::string text = editor_.text(span);
    return llvm::StringRef(text).starts_with("alignas") || llvm::StringRef(text).starts_with("[");
  });
  return words(spans);
}

std::string Spelling::redeclared_as(const std::string& type, const Declarator& declarator) {
  std::string specifiers = words(declaration_.specifiers) + words(declarator.specifiers);
  // Only a linkage specification goes before the attributes.
  const size_t linkage = specifiers.rfind('"') + 1;
  specifiers.insert(linkage == 0 ? 0 : linkage + 1, attributes(declarator));
  return specifiers + type + " " + editor_.text(declarator.name);
}

}  // namespace cuctor
