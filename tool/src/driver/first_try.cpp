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

}  // namespace cuctor
