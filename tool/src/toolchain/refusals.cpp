#include "toolchain/refusals.h"

#include <llvm/ADT/StringExtras.h>

#include "support/files.h"

namespace cuctor {

bool Refusals::read(llvm::StringRef report) {
  const size_t known = lines_.size();
  for (const llvm::StringRef message : llvm::split(report, '\n')) {
    const size_t end = message.find("): error: dynamic initialization is not supported");
    if (end == llvm::StringRef::npos) continue;
    const auto [file, number] = message.take_front(end).rsplit('(');
    if (unsigned line = 0; llvm::to_integer(number, line, 10)) lines_.emplace(resolve(file), line);
  }
  return lines_.size() != known;
}

bool Refusals::contains(const Place& place) const {
  return !lines_.empty() && lines_.count({resolve(place.file), place.line}) != 0;
}

}  // namespace cuctor
