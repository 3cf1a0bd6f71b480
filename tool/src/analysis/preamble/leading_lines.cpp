#include "analysis/preamble/leading_lines.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>

namespace cuctor {

unsigned LeadingLines::offset_in_file(unsigned offset_in_text) const {
  const auto& [in_text, in_file] = *std::prev(starts.upper_bound(offset_in_text));
  return in_file + (offset_in_text - in_text);
}

LeadingLines find_leading_lines(llvm::StringRef file) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, file.begin(), file.begin(), file.end());
  const auto next = [&] {
    clang::Token token;
    lexer.LexFromRawLexer(token);
    return token;
  };
  LeadingLines lines;
  size_t size = 0;
  int depth = 0;
  bool has_include = false;
  while (next().is(clang::tok::hash)) {
    const char* begin = lexer.getBufferLocation();
    lexer.setParsingPreprocessorDirective(true);
    const clang::Token keyword = next();
    if (keyword.isNot(clang::tok::raw_identifier)) break;
    const llvm::StringRef word = keyword.getRawIdentifier();
    clang::Token token = next();
    if (word == "include" && token.isOneOf(clang::tok::less, clang::tok::string_literal)) {
      has_include = true;
    } else if (llvm::is_contained({"if", "ifdef", "ifndef", "endif"}, word)) {
      depth += word == "endif" ? -1 : 1;
    } else if (!llvm::is_contained({"define", "undef", "elif", "else"}, word)) {
      break;
    }
    while (token.isNot(clang::tok::eod)) token = next();
    lines.text += '#';
    lines.starts[lines.text.size()] = begin - file.begin();
    lines.text.append(begin, lexer.getBufferLocation());
    if (depth == 0 && std::exchange(has_include, false)) {
      size = lines.text.size();
      lines.end = lexer.getBufferLocation() - file.begin();
    }
  }
  lines.text.resize(size);
  return lines;
}

}  // namespace cuctor
