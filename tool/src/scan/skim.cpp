#include "scan/skim.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuctor {
namespace {

/// The tokens of a file's code, or of a macro's definition.
using Words = llvm::ArrayRef<llvm::StringRef>;

bool is_among(llvm::StringRef word, std::initializer_list<llvm::StringRef> words) {
  return llvm::is_contained(words, word);
}

bool is_name(llvm::StringRef word) { return llvm::isAlpha(word[0]) || word[0] == '_'; }

bool is_arithmetic(llvm::StringRef type) {
  // As in `uint32_t` and `float4`. Other numbers are in the names of users' classes.
  for (const char* suffix : {"_t", "8", "16", "32", "64", "1", "2", "3", "4"}) {
    if (type.consume_back(suffix) && suffix[0] != '_') break;
  }
  return is_among(type, {"bool", "char", "uchar", "short", "int", "uint", "long", "signed",
                         "unsigned", "float", "double", "size"});
}

/// Whether the declaration at the front has a type with no constructor.
bool starts_with_arithmetic(Words words) {
  words = words.drop_while([](llvm::StringRef word) {
    return is_among(word, {"static", "const", "volatile", "std", "::", "__shared__"});
  });
  return !words.empty() && is_arithmetic(words.front());
}

/// Removes the parentheses at the front of `words`, and returns what is between them.
Words take_parentheses(Words& words) {
  int depth = 0;
  const Words inside = words.take_while([&](llvm::StringRef word) {
    return (depth += static_cast<int>(word == "(") - static_cast<int>(word == ")")) != 0;
  });
  words = words.drop_front(std::min(inside.size() + 1, words.size()));
  return inside.drop_front();
}

/// Whether what is in parentheses after a name cannot be the arguments of an initializer.
bool are_parameters(Words inside) {
  if (inside.empty()) return true;
  if (is_among(inside[0], {"const", "void"})) return true;
  return inside.size() > 1 && is_name(inside[0]) && is_name(inside[1]) &&
         !is_among(inside[0], {"new", "sizeof", "not", "compl"});
}

/// Whether the declaration that goes on with `words` is surely that of a function.
bool continues_as_function(Words words) {
  for (int angles = 0; !words.empty();) {
    const llvm::StringRef word = words.consume_front();
    if (is_among(word, {"__host__", "__forceinline__", "__noinline__", "operator"})) return true;
    angles += static_cast<int>(word.count('<') - word.count('>'));
    if (is_among(word, {";", "{", "=", "["}) || (word == "," && angles == 0)) return false;
    if (words.empty() || words.front() != "(") continue;

    const Words inside = take_parentheses(words);
    const bool is_function_name = (is_name(word) || word == ">") && !word.ends_with("__") &&
                                  !is_among(word, {"decltype", "alignas"}) && !is_arithmetic(word);
    if (angles != 0 || !is_function_name) continue;
    const Words rest = words.drop_while([](llvm::StringRef suffix) {
      return is_among(suffix, {"const", "noexcept", "override", "final"});
    });
    if (rest.empty()) return false;
    if (is_among(rest.front(), {":", "->"})) return true;
    // A name in capitals may be a macro that declares anything.
    if (rest.front() == "{") return are_parameters(inside) || word.upper() != word;
    if (is_among(rest.front(), {";", "="})) {
      return rest.size() != words.size() || (are_parameters(inside) && word.upper() != word);
    }
  }
  return false;
}

/// Whether `word`, between `before` and `after`, may put a variable on the device.
bool marks_variable(llvm::StringRef before, llvm::StringRef word, Words after) {
  if (word == "__device__") {
    const bool is_lambda = before == "]" && !after.empty() && is_among(after.front(), {"(", "{"});
    return !is_lambda && !is_among(before, {"__host__", "__forceinline__"}) &&
           !continues_as_function(after);
  }
  if (word == "__shared__") {
    const Words declaration = after.take_until([](llvm::StringRef w) { return w == ";"; });
    return before != "extern" &&
           (!starts_with_arithmetic(after) || llvm::is_contained(declaration, "="));
  }
  return is_among(word, {"__constant__", "__managed__", "__location__"});
}

/// Those that the compiler refuses are found then. This looks for those that it may get wrong,
/// and so leaves out numbers with literal values, and constants that are plainly copied from a
/// value.
bool declares_static_object(llvm::StringRef before, Words after) {
  const Words declaration = after.take_until([](llvm::StringRef w) { return w == ";"; });
  if (before == "constexpr" || declaration.empty() || after[0] == "constexpr") return false;
  const auto may_construct = [](llvm::StringRef word) { return word == "{" || word == "("; };
  const Words value =
      declaration.drop_until([&](llvm::StringRef w) { return w == "=" || may_construct(w); });
  if (starts_with_arithmetic(after) && llvm::none_of(value, is_name)) return false;
  const bool is_copy = after[0] == "const" && !value.empty() &&
                       !llvm::is_contained(declaration, "[") && llvm::none_of(value, may_construct);
  return !is_copy && !continues_as_function(after);
}

bool silences_host_use(llvm::StringRef text) {
  if (text.contains("nv_exec_check_disable") || text.contains("hd_warning_disable")) return true;
  static const llvm::Regex pragma("^diag_(suppress|remark|warning).*200(1[1345]|54|9[124])");
  for (size_t at = 0; (at = text.find("diag_", at)) != llvm::StringRef::npos; ++at) {
    if (pragma.match(text.drop_front(at).split('\n').first)) return true;
  }
  return false;
}

/// nvcc drops the toolkit's calls of these in silence.
bool names_standard_functor(Words words) {
  return words.size() > 3 && words[0] == "std" && words[1] == "::" && words[3].starts_with("<") &&
         is_among(words[2], {"plus", "minus", "multiplies", "divides", "modulus", "negate", "less",
                             "less_equal", "greater", "greater_equal", "equal_to", "not_equal_to",
                             "logical_and", "logical_or", "logical_not", "bit_and", "bit_or",
                             "bit_xor", "bit_not"});
}

bool is_of_algorithms(llvm::StringRef header) {
  return is_among(header.split('/').first, {"thrust", "cub", "cuda"});
}

void add_names(Words words, std::vector<std::string>& names) {
  for (const llvm::StringRef word : llvm::make_filter_range(words, is_name))
    names.push_back(word.str());
}

/// Returns whether there is a static object.
bool read_code(Words words, const llvm::StringSet<>& static_macros, Skim& result) {
  bool has_static = false;
  // What is in front of each open brace.
  std::vector<Words> heads;
  size_t start = 0;
  for (const auto& [index, word] : llvm::enumerate(words)) {
    const llvm::StringRef before = index == 0 ? "" : words[index - 1];
    const Words after = words.drop_front(index + 1);
    result.may_declare_device_variable |= marks_variable(before, word, after);
    result.hides_host_use |= before != "::" && names_standard_functor(words.drop_front(index)) &&
                             llvm::any_of(result.headers, is_of_algorithms);
    result.has_constexpr_function |=
        word == "constexpr" && before != "if" &&
        llvm::is_contained(
            after.take_until([](llvm::StringRef w) { return is_among(w, {";", "=", "{"}); }), "(");
    if (word == "static" ? declares_static_object(before, after) : static_macros.contains(word)) {
      has_static = true;
      for (const Words head : heads) add_names(head, result.heads_of_statics);
    }
    if (word == "{") heads.push_back(words.slice(start, index - start));
    if (is_among(word, {";", "{", "}"})) start = index + 1;
    if (word == "}" && !heads.empty()) {
      // After a default argument or a member's initializer, the head goes on.
      if (!after.empty() && is_among(after.front(), {")", ",", "{"}))
        start = heads.back().begin() - words.begin();
      heads.pop_back();
    }
  }
  return has_static;
}

/// `words` follow the '#'.
void read_directive(Words words, const llvm::StringSet<>& static_macros, Skim& result) {
  if (words.size() < 2) return;
  if (words[0] == "define") {
    add_names(words.drop_front(2),
              result.macros.emplace_back(words[1], std::vector<std::string>()).second);
    if (read_code(words.drop_front(2), static_macros, result))
      result.macros_with_statics.push_back(words[1].str());
  } else if (is_among(words[0], {"include", "include_next", "import"})) {
    const llvm::StringRef rest(words[1].begin() + 1, words.back().end() - words[1].begin() - 1);
    if (is_name(words[1])) {
      result.header_macros.push_back(words[1].str());
    } else {
      result.headers.push_back(rest.split(words[1][0] == '<' ? '>' : '"').first.str());
    }
  }
}

}  // namespace

Skim skim(llvm::StringRef text, const llvm::StringSet<>& static_macros) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = language.Digraphs = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());

  Skim result;
  std::vector<llvm::StringRef> code;
  std::vector<llvm::StringRef> directive;
  bool in_directive = false;
  for (clang::Token token; !lexer.LexFromRawLexer(token) || token.isNot(clang::tok::eof);) {
    llvm::StringRef word(lexer.getBufferLocation() - token.getLength(), token.getLength());
    word = word.ltrim("\\\r\n");
    // A name that is split over two lines could be any.
    result.may_declare_device_variable |=
        token.is(clang::tok::raw_identifier) && word.contains('\n');
    if (token.is(clang::tok::hash) && token.isAtStartOfLine()) {
      in_directive = true;
      lexer.setParsingPreprocessorDirective(true);
      // It may choose between the two halves of a declaration.
      if (!code.empty() && !is_among(code.back(), {";", "{", "}"})) code.emplace_back("[");
    } else if (token.is(clang::tok::eod)) {
      in_directive = false;
      read_directive(std::exchange(directive, {}), static_macros, result);
    } else if (!word.empty()) {
      (in_directive ? directive : code).push_back(word);
    }
  }
  read_code(code, static_macros, result);
  result.hides_host_use |= silences_host_use(text);
  return result;
}

}  // namespace cuctor
