#include "generate/editor.h"

#include <llvm/ADT/StringExtras.h>

#include "generate/snippets.h"

namespace cuctor {

void append_code(std::string& code, llvm::StringRef more) {
  if (!code.empty() && !more.empty()) {
    const auto is_word = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
    const auto is_operator = [](char c) { return llvm::StringRef("+-*/%&|^<>=!:").contains(c); };
    if ((is_word(code.back()) && is_word(more.front())) ||
        (is_operator(code.back()) && is_operator(more.front()))) {
      code += ' ';
    }
  }
  code += more;
}

std::string with_line_ends_of(llvm::StringRef model, llvm::StringRef text) {
  if (!model.split('\n').first.ends_with("\r")) return text.str();
  std::string result;
  for (const char c : text) {
    if (c == '\n' && (result.empty() || result.back() != '\r')) result += '\r';
    result += c;
  }
  return result;
}

const Expansion& Editor::open(const Position& inside) {
  const Expansion& expansion = sources_[inside.source].expansions.at(inside.offset);
  opened_.emplace(inside.source, inside.offset);
  if (expansion.obstacle) obstacle_ = expansion.obstacle;
  return expansion;
}

std::string Editor::original(Position begin, const Position& end) {
  if (!(begin < end)) return "";
  std::string text;
  if (begin.inner != 0) {
    const Expansion& expansion = open(begin);
    const llvm::StringRef expanded = expansion.text;
    if (end.offset == begin.offset) return expanded.slice(begin.inner, end.inner).str();
    text = expanded.substr(begin.inner);
    text.append(expansion.end.line - begin.line, '\n');
    begin = expansion.end;
  }
  append_code(text, llvm::StringRef(sources_[begin.source].text).slice(begin.offset, end.offset));
  if (end.inner != 0) append_code(text, llvm::StringRef(open(end).text).take_front(end.inner));
  return text;
}

std::string Editor::text(const Span& span) {
  std::string text;
  Position done = span.begin;
  for (auto edit = edits_.lower_bound({span.begin, span.begin});
       edit != edits_.end() && edit->first.first < span.end; ++edit) {
    const auto& [begin, end] = edit->first;
    if (begin < done || span.end < end) obstacle_ = {Reason::edits_overlap};
    append_code(text, original(done, begin));
    append_code(text, edit->second);
    done = end;
  }
  append_code(text, original(done, span.end));
  return text;
}

void Editor::replace(const Span& span, std::string text) {
  const unsigned lines = span.end.line - span.begin.line;
  const size_t new_lines = llvm::StringRef(text).count('\n');
  if (new_lines <= lines && !llvm::StringRef(text).contains("#line")) {
    text.append(lines - new_lines, '\n');
  } else {
    // Where the line ends anyway, its own end serves the directive.
    const llvm::StringRef rest =
        llvm::StringRef(sources_[span.end.source].text).substr(span.end.offset);
    const bool ends_line =
        span.end.inner == 0 && (rest.starts_with("\n") || rest.starts_with("\r\n"));
    text += "\n" + line_directive(span.end.line + (ends_line ? 1 : 0));
    if (ends_line) text.pop_back();
  }
  if (!span.empty()) {
    edits_.erase(edits_.upper_bound({span.begin, span.begin}),
                 edits_.lower_bound({span.end, span.end}));
  }
  edits_[{span.begin, span.end}] += with_line_ends_of(sources_[span.begin.source].text, text);
}

void Editor::insert(const Position& position, std::string text) {
  replace({position, position}, std::move(text));
}

bool Editor::has_edits(SourceId source) const {
  const auto edit = edits_.lower_bound({{source}, {source}});
  return edit != edits_.end() && edit->first.first.source == source;
}

/// Later uses of `__COUNTER__` must not repeat the values that an opened macro took.
void Editor::take_counters(SourceId source) {
  for (auto opened = opened_.lower_bound({source, 0});
       opened != opened_.end() && opened->first == source; ++opened) {
    const Expansion& expansion = sources_[source].expansions.at(opened->second);
    if (expansion.counters == 0) continue;
    Position after = expansion.end;
    if (auto edit = edits_.lower_bound({after, after}); edit != edits_.begin()) {
      after = std::max(after, std::prev(edit)->first.second);
    }
    std::string directives;
    for (unsigned i = 0; i != expansion.counters; ++i) directives += "\n#if __COUNTER__\n#endif";
    insert(after, directives);
  }
}

std::string Editor::finish(SourceId source) {
  take_counters(source);
  // One past the end, to take in an insertion at the very end.
  const auto size = static_cast<unsigned>(sources_[source].text.size());
  return text({{source}, {source, size + 1}});
}

}  // namespace cuctor
