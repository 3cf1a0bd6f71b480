#include "generate/macros.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/snippets.h"

namespace cuctor {
namespace {

bool is_in_identifier(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

}  // namespace

void for_each_identifier(llvm::StringRef code, llvm::function_ref<void(llvm::StringRef)> visit) {
  while (!code.empty()) {
    const llvm::StringRef word = code.take_while(is_in_identifier);
    if (!word.empty()) visit(word);
    code = code.substr(!word.empty()            ? word.size()
                       : code.starts_with("//") ? code.find('\n')
                                                : length_of_piece(code));
  }
}

Macros::Macros(const Sources& sources) {
  for (const Source& source : sources) add_defined_in(source.text);
  for (const std::string& name : sources.predefined) add(name);
}

Macros Macros::of_command_line(const Sources& sources) {
  Macros macros;
  const bool has_forced_header = llvm::any_of(sources, [](const Source& source) {
    return !source.forced_as.empty() && source.origin != Source::Origin::toolchain;
  });
  for (const Source& source : llvm::drop_begin(sources)) {
    if (has_forced_header && source.origin != Source::Origin::system)
      macros.add_defined_in(source.text);
  }
  for (const std::string& name : sources.predefined) macros.add(name);
  return macros;
}

void Macros::add_defined_in(llvm::StringRef text) {
  constexpr llvm::StringRef keyword = "define";
  constexpr llvm::StringRef space = " \t\\\r\n";
  for (size_t at = 0; (at = text.find(keyword, at)) != llvm::StringRef::npos;) {
    const bool is_directive = text.take_front(at).rtrim(space).ends_with("#");
    at += keyword.size();
    if (is_directive) add(text.substr(at).ltrim(space).take_while(is_in_identifier));
  }
}

void Macros::add(llvm::StringRef name) {
  // These configure the libraries. Portable code also defines CUDA's keywords and cuctor's marks
  // for other compilers.
  if (!name.starts_with("__") && !name.starts_with("_GLIBCXX") && !name.starts_with("CUCTOR_"))
    names_.insert(name);
}

llvm::SmallVector<llvm::StringRef> Macros::names_in(llvm::StringRef code) const {
  llvm::SetVector<llvm::StringRef> found;
  for_each_identifier(code, [&](llvm::StringRef word) {
    if (const auto name = names_.find(word); name != names_.end()) found.insert(name->getKey());
  });
  return {found.begin(), found.end()};
}

std::string Macros::hide(llvm::ArrayRef<llvm::StringRef> names, const std::string& code,
                         unsigned line) {
  std::string before;
  std::string after;
  for (const llvm::StringRef name : names) {
    before += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    after += llvm::formatv("#pragma pop_macro(\"{0}\")\n", name);
  }
  if (before.empty()) return code;
  if (line != 0) after += line_directive(line);
  return "\n" + before + llvm::StringRef(code).rtrim().str() + "\n" + after;
}

}  // namespace cuctor
