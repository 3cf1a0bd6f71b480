#include "support/depfile.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "support/diagnostic.h"

namespace cuctor {

std::string escape_for_make(llvm::StringRef path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '\t' || c == '#' || c == ':') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

llvm::Error check_for_make(const std::string& target, llvm::ArrayRef<std::string> prerequisites) {
  for (const llvm::StringRef path :
       llvm::concat<const std::string>(llvm::ArrayRef(target), prerequisites)) {
    // Make and Ninja disagree on a backslash in front of what must be escaped.
    const bool has_escape =
        path.ends_with("\\") || llvm::any_of(llvm::StringRef(" \t#:"), [&](char c) {
          return path.contains(std::string{'\\', c});
        });
    if (has_escape || path.find_first_of("\r\n") != llvm::StringRef::npos) {
      return input_error("a depfile cannot spell the path " + quote(path),
                         "take the line break or the backslash out of it, or ask for no depfile");
    }
  }
  return llvm::Error::success();
}

Rule parse_rule(llvm::StringRef text) {
  auto [targets, rest] = text.split(": ");
  Rule rule{targets.rtrim().str()};
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) rule.prerequisites.push_back(std::exchange(word, {}));
  };
  while (!rest.empty() && rest.front() != '\n') {
    if (rest.consume_front("\\\n") || rest.consume_front(" ") || rest.consume_front("\t")) {
      end_word();
      continue;
    }
    const auto escapes = {"\\ ", "\\\t", "\\#", "\\:", "$$"};
    if (llvm::is_contained(escapes, rest.take_front(2))) rest = rest.drop_front();
    word += rest.front();
    rest = rest.drop_front();
  }
  end_word();
  return rule;
}

std::string format_rule(const Rule& rule, bool phony) {
  std::string text = rule.targets + ":";
  for (const std::string& path : rule.prerequisites) text += " \\\n  " + escape_for_make(path);
  text += '\n';
  if (phony && !rule.prerequisites.empty()) {
    for (const std::string& path : llvm::drop_begin(rule.prerequisites)) {
      text += "\n" + escape_for_make(path) + ":\n";
    }
  }
  return text;
}

}  // namespace cuctor
