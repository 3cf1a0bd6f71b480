#include "analysis/pass.h"

#include <sys/mman.h>

#include "analysis/collect_findings.h"
#include "analysis/frontend/input_limits.h"
#include "analysis/parse.h"
#include "support/diagnostic.h"

namespace cuctor {
namespace {

bool can_reserve(size_t size) {
  void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return block != MAP_FAILED && munmap(block, size) == 0;
}

}  // namespace

llvm::Expected<size_t> Pass::most_at_once() {
  constexpr size_t stack = analysis_stack_size;
  constexpr size_t least_heap = size_t{256} << 20;
  constexpr size_t ample_heap = size_t{1} << 30;
  // Each holds an AST. Two take less memory than nvcc does for the same file.
  if (can_reserve(2 * (stack + ample_heap))) return 2;
  if (can_reserve(stack + least_heap)) return 1;
  return input_error("cannot reserve " + llvm::Twine((stack + least_heap) >> 20) +
                         " MiB of address space for parsing",
                     "raise the limit that 'ulimit -v' or 'ulimit -d' sets");
}

Pass::Pass(const std::string& path, const Arguments& flags, const AnalysisSetup& setup,
           const Cache& cache)
    : thread_(std::optional(analysis_stack_size), [&] {
        view_.emplace(read(path, flags, setup, cache));
        answer(false);
      }) {}

Pass::~Pass() {
  if (!thread_.joinable()) return;
  turn_.set_value(nullptr);
  thread_.join();
  llvm::consumeError(view_->takeError());
}

llvm::Expected<View> Pass::finish(Sources& sources) {
  turn_.set_value(&sources);
  thread_.join();
  return std::move(*view_);
}

llvm::Expected<View> Pass::read(const std::string& path, const Arguments& flags,
                                const AnalysisSetup& setup, const Cache& cache) {
  const auto observe = [&](const Source& source) {
    if (answer_ && mentions_architecture(source.text)) answer(true);
  };
  // A definition on the command line is as good as one in a source.
  for (const llvm::StringRef flag : setup.passes.host) {
    if (mentions_architecture(flag.split('=').second)) answer(true);
  }
  View view;
  const auto inspect = [&](const Unit& unit, const Census& census) -> llvm::Error {
    answer(false);
    Sources* common = sources_.get();
    if (common == nullptr) return llvm::Error::success();
    unit.map.move_sources_to(*common);
    return take_view(census, unit, &flags == &setup.passes.host, meets_architecture())
        .moveInto(view);
  };
  if (auto error = parse(path, {flags, setup, observe}, cache, inspect)) return error;
  return view;
}

void Pass::answer(bool meets_architecture) {
  if (answer_) answer_->set_value(meets_architecture);
  answer_.reset();
}

}  // namespace cuctor
