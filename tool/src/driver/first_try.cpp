#include "driver/first_try.h"

namespace cuctor {

llvm::Expected<bool> FirstTry::succeeds() {
  if (!outcome_) {
    auto scratch = ScratchDirectory::create();
    if (!scratch) return scratch.takeError();
    const std::string& directory = toolchain_.directory();
    Arguments words = toolchain_.compile_alone(directory.empty() ? source_ : resolve(source_),
                                               join_path(scratch->path(), "output"));
    llvm::append_range(words, installation_.compile_flags());
    if (auto error = capture(words, directory).moveInto(outcome_)) return error;
  }
  return has_succeeded();
}

bool FirstTry::has_succeeded() const {
  // ptxas only warns of a host variable that the compiler has let into device code, and zeroes it.
  return outcome_ && outcome_->status == 0 &&
         !llvm::StringRef(outcome_->err).contains("Unresolved extern variable");
}

}  // namespace cuctor
