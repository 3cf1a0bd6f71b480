// The parts that work on text alone: the editor, diffs and depfiles.
#include <gtest/gtest.h>

#include "generate/editor.h"
#include "support/depfile.h"
#include "support/diff.h"

namespace cuctor {
namespace {

/// One source, with positions found by their text.
class Document {
 public:
  explicit Document(std::string text) {
    sources_[sources_.intern("a.cu", 0)].text = std::move(text);
  }

  Span span_of(llvm::StringRef part) const {
    const size_t start = sources_[main_source].text.find(part);
    return {at(start), at(start + part.size())};
  }

  /// Makes `invocation` a macro's, and returns the span of `part` in what it expands to.
  Span expand(llvm::StringRef invocation, const Expansion& expansion, llvm::StringRef part) {
    const Span outer = span_of(invocation);
    (sources_[main_source].expansions[outer.begin.offset] = expansion).end = outer.end;
    Span inner{outer.begin, outer.begin};
    inner.begin.inner = expansion.text.find(part);
    inner.end.inner = inner.begin.inner + part.size();
    return inner;
  }

  Editor& editor() { return editor_; }
  std::string result() { return editor_.finish(main_source); }

 private:
  Position at(size_t offset) const {
    const size_t lines = llvm::StringRef(sources_[main_source].text).take_front(offset).count('\n');
    return {main_source, static_cast<unsigned>(offset), 0, static_cast<unsigned>(lines + 1)};
  }

  Sources sources_;
  Editor editor_{sources_};
};

TEST(Editor, OuterEditsTakeInnerOnesAlong) {
  Document document("f(old, rest);");
  document.editor().replace(document.span_of("old"), "new");
  const Span call = document.span_of("f(old, rest)");
  document.editor().replace(call, "g(" + document.editor().text(call) + ")");
  EXPECT_EQ(document.result(), "g(f(new, rest));");
}

TEST(Editor, InsertionsKeepTheirOrder) {
  Document document("a;");
  EXPECT_FALSE(document.editor().has_edits(main_source));
  document.editor().insert(document.span_of(";").begin, ".b");
  document.editor().insert(document.span_of(";").begin, "()");
  EXPECT_EQ(document.result(), "a.b();");
}

TEST(Editor, KeepsLineNumbers) {
  Document shorter("(a\nb) c\n");
  shorter.editor().replace(shorter.span_of("a\nb"), "x");
  EXPECT_EQ(shorter.result(), "(x\n) c\n");

  Document longer("top\r\na;\r\nb;\r\n");
  longer.editor().replace(longer.span_of("a;"), "x;\ny;");
  EXPECT_EQ(longer.result(), "top\r\nx;\r\ny;\r\n#line 3\r\nb;\r\n");
}

TEST(Editor, AnEditInAMacroReplacesItsInvocation) {
  Document document("(M(1)) M(2)");
  document.editor().replace(document.expand("M(1)", {{}, "a + b + 1"}, "b"), "c");
  EXPECT_FALSE(document.editor().take_obstacle());
  EXPECT_EQ(document.result(), "(a + c + 1) M(2)");
}

TEST(Editor, ReportsAMacroThatCannotBeWrittenOut) {
  Document document("(M)");
  document.editor().replace(
      document.expand("M", {{}, "a + b + M", 0, {{Reason::macro_is_recursive}}}, "b"), "c");
  document.result();
  EXPECT_EQ(document.editor().take_obstacle().value().kind, Reason::macro_is_recursive);
  EXPECT_FALSE(document.editor().take_obstacle());
}

std::string hunks(llvm::StringRef before, llvm::StringRef after) {
  const std::string diff = unified_diff("f", before, after);
  return diff.substr(std::min(diff.find("@@"), diff.size()));
}

TEST(Diff, IsEmptyForEqualTexts) { EXPECT_EQ(unified_diff("f", "a\n", "a\n"), ""); }

TEST(Diff, HasThreeLinesOfContext) {
  EXPECT_EQ(hunks("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "A\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\n"),
            "@@ -1,4 +1,4 @@\n-a\n+A\n b\n c\n d\n@@ -8,3 +8,4 @@\n h\n i\n j\n+k\n");
}

TEST(Diff, ShowsAnEmptyFileAndAMissingNewline) {
  EXPECT_EQ(hunks("", "a\nb\n"), "@@ -0,0 +1,2 @@\n+a\n+b\n");
  EXPECT_EQ(hunks("a\nb", "a\nb\n"), "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n");
}

TEST(Depfile, EscapesWhatMakeWouldRead) {
  EXPECT_EQ(format_rule({"a.o", {"a b.cu", "#$.h"}}, /*phony=*/true),
            "a.o: \\\n  a\\ b.cu \\\n  \\#$$.h\n\n\\#$$.h:\n");
}

TEST(Depfile, ReadsBackWhatItWrites) {
  const Rule rule{"a\\ b.o", {"a b.cu", "#$.h", "größe.h", "back\\slash.h"}};
  const Rule read = parse_rule(format_rule(rule, /*phony=*/true));
  EXPECT_EQ(read.targets, rule.targets);
  EXPECT_EQ(read.prerequisites, rule.prerequisites);
}

TEST(Depfile, ReadsNvccsLayout) {
  const Rule rule = parse_rule("a.o : a.cu \\\n    b.h\n\nb.h:\n");
  EXPECT_EQ(rule.targets, "a.o");
  EXPECT_EQ(rule.prerequisites, (std::vector<std::string>{"a.cu", "b.h"}));
}

}  // namespace
}  // namespace cuctor
