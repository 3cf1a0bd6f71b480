// The directives that a file starts with, as far as its last `#include` among them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>

namespace cuctor {

struct LeadingLines {
  /// Without the comments and blank lines between them.
  std::string text;
  /// Where the last one ends in the file.
  unsigned end = 0;
  /// Where each starts in `text`, and in the file.
  std::map<unsigned, unsigned> starts;

  unsigned offset_in_file(unsigned offset_in_text) const;
};

/// They are includes, definitions and whole conditionals of such. A null must follow `file`.
LeadingLines find_leading_lines(llvm::StringRef file);

}  // namespace cuctor
