#include "support/diff.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <vector>

namespace cuctor {
namespace {

constexpr size_t context_lines = 3;
/// Past this many table cells, the differing middle is shown as replaced whole.
constexpr size_t largest_table = size_t{1} << 24;

using Lines = llvm::ArrayRef<llvm::StringRef>;

struct DiffRow {
  char sign;
  llvm::StringRef line;
};

std::vector<llvm::StringRef> split_lines(llvm::StringRef text) {
  std::vector<llvm::StringRef> lines;
  while (!text.empty()) {
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size() - 1) + 1));
    text = text.drop_front(lines.back().size());
  }
  return lines;
}

void append(std::vector<DiffRow>& rows, char sign, Lines lines) {
  for (const llvm::StringRef line : lines) rows.push_back({sign, line});
}

/// Aligns the two sides on their longest common subsequence.
void align(std::vector<DiffRow>& rows, Lines before, Lines after) {
  size_t i = 0;
  size_t j = 0;
  const size_t width = after.size() + 1;
  if ((before.size() + 1) * width <= largest_table) {
    std::vector<unsigned> common((before.size() + 1) * width);
    const auto at = [&](size_t row, size_t column) -> unsigned& {
      return common[row * width + column];
    };
    for (size_t row = before.size(); row-- != 0;) {
      for (size_t column = after.size(); column-- != 0;) {
        at(row, column) = before[row] == after[column]
                              ? at(row + 1, column + 1) + 1
                              : std::max(at(row + 1, column), at(row, column + 1));
      }
    }
    while (i < before.size() && j < after.size()) {
      if (before[i] == after[j]) {
        rows.push_back({' ', before[i++]});
        ++j;
      } else if (at(i + 1, j) >= at(i, j + 1)) {
        rows.push_back({'-', before[i++]});
      } else {
        rows.push_back({'+', after[j++]});
      }
    }
  }
  append(rows, '-', before.drop_front(i));
  append(rows, '+', after.drop_front(j));
}

std::vector<DiffRow> compare(Lines before, Lines after) {
  const size_t head =
      std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first -
      before.begin();
  std::vector<DiffRow> rows;
  append(rows, ' ', before.take_front(head));
  before = before.drop_front(head);
  after = after.drop_front(head);
  const size_t tail =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin();
  align(rows, before.drop_back(tail), after.drop_back(tail));
  append(rows, ' ', before.take_back(tail));
  return rows;
}

/// A hunk's range on the side that lacks the rows signed `absent`. Advances `lines_before`.
std::string range(llvm::ArrayRef<DiffRow> hunk, char absent, size_t& lines_before) {
  const size_t count = llvm::count_if(hunk, [&](const DiffRow& row) { return row.sign != absent; });
  const size_t first = lines_before + (count != 0 ? 1 : 0);
  lines_before += count;
  return llvm::formatv("{0},{1}", first, count);
}

}  // namespace

std::string unified_diff(llvm::StringRef path, llvm::StringRef before, llvm::StringRef after) {
  if (before == after) return "";
  const std::vector<DiffRow> rows = compare(split_lines(before), split_lines(after));
  std::string diff = llvm::formatv("--- {0}\n+++ {0}\n", path);
  size_t old_lines = 0;
  size_t new_lines = 0;
  for (size_t done = 0, next = 0; next < rows.size(); ++next) {
    if (rows[next].sign == ' ') continue;
    const size_t begin = std::max(next, context_lines) - context_lines;
    for (size_t i = next; i < rows.size() && i <= next + 2 * context_lines; ++i) {
      if (rows[i].sign != ' ') next = i;
    }
    const size_t end = std::min(rows.size(), next + context_lines + 1);
    const auto hunk = llvm::ArrayRef(rows).slice(begin, end - begin);
    old_lines += begin - done;
    new_lines += begin - done;
    done = end;
    diff += "@@ -" + range(hunk, '+', old_lines) + " +" + range(hunk, '-', new_lines) + " @@\n";
    for (const DiffRow& row : hunk) {
      diff += row.sign + row.line.str();
      if (!row.line.ends_with("\n")) diff += "\n\\ No newline at end of file\n";
    }
  }
  return diff;
}

}  // namespace cuctor
