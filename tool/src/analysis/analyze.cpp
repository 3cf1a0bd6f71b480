#include "analysis/analyze.h"

#include <llvm/Support/thread.h>
#include <sys/mman.h>

#include <deque>
#include <future>

#include "analysis/collect_findings.h"
#include "analysis/frontend/input_limits.h"
#include "analysis/parse.h"

namespace cuctor {
namespace {

bool can_reserve(size_t size) {
  void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return block != MAP_FAILED && munmap(block, size) == 0;
}

llvm::Expected<size_t> most_passes_at_once() {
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

/// Parsing takes nearly all the time, and passes do that side by side, in a thread each. They then
/// take turns to add to the findings, which so never depend on timing.
class Pass {
 public:
  Pass(const std::string& path, const Reading& reading, const Cache& cache, Findings& findings,
       View& view)
      : thread_(std::optional(analysis_stack_size),
                [this, &path, reading, &cache, &findings, &view] {
                  error_.emplace(
                      parse(path, reading, cache, [&](const Unit& unit, const ObjectIndex& index) {
                        has_turn_.wait();
                        unit.map.move_sources_to(findings.sources);
                        return collect_findings(index, unit, &view == &findings.host, view);
                      }));
                }) {}

  llvm::Error finish() {
    turn_.set_value();
    thread_.join();
    return std::move(*error_);
  }

 private:
  std::promise<void> turn_;
  std::future<void> has_turn_ = turn_.get_future();
  std::optional<llvm::Error> error_;
  llvm::thread thread_;
};

llvm::Expected<Findings> analyze_passes(const std::string& path, const AnalysisSetup& setup,
                                        const Cache& cache) {
  size_t at_once = 0;
  if (auto error = most_passes_at_once().moveInto(at_once)) return error;

  Findings findings;
  std::deque<Pass> running;
  running.emplace_back(path, Reading{setup.passes.host, setup}, cache, findings, findings.host);
  llvm::ArrayRef<Arguments> waiting = setup.passes.devices;
  std::optional<Failure> failure;
  while (!running.empty() || !waiting.empty()) {
    while (running.size() < at_once && !waiting.empty()) {
      running.emplace_back(path, Reading{waiting.consume_front(), setup}, cache, findings,
                           findings.devices.emplace_back());
    }
    if (llvm::Error error = running.front().finish()) {
      // Later passes mostly repeat the first error.
      failure.emplace(Failure(failure.value_or(to_failure(std::move(error)))));
      waiting = {};
    }
    running.pop_front();
  }
  if (failure) return llvm::make_error<Failure>(*failure);
  reconcile_layouts(findings);
  const Arguments& flags = setup.passes.host;
  for (const auto& [flag, value] : llvm::zip(flags, llvm::drop_begin(flags))) {
    if (flag == "-D")
      findings.sources.predefined.push_back(value.substr(0, value.find_first_of("=(")));
  }
  return findings;
}

}  // namespace

llvm::Expected<Findings> analyze(const std::string& path, const AnalysisSetup& setup) {
  auto cache = Cache::from_environment();
  if (!cache) return cache.takeError();
  auto findings = analyze_passes(path, setup, *cache);
  if (findings || !cache->is_on()) return findings;
  Failure failure = to_failure(findings.takeError());
  // An error counts only if it is there with no preamble, which leaves declarations out.
  if (failure.kind == Failure::Kind::syntax) return analyze_passes(path, setup, Cache());
  return llvm::make_error<Failure>(std::move(failure));
}

}  // namespace cuctor
