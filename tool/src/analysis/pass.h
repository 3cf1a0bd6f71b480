// One of nvcc's passes over a file, read in a thread of its own.
//
// Parsing takes nearly all the time, and passes do that side by side. They then take turns to add
// their sources to the common table and be inspected, so the findings never depend on timing.
#pragma once

#include <llvm/Support/thread.h>

#include <future>
#include <optional>
#include <string>

#include "analysis/analyze.h"
#include "cache/cache.h"

namespace cuctor {

class Pass {
 public:
  /// How many may exist together. Fails if the process has no address space for even one.
  static llvm::Expected<size_t> most_at_once();

  /// Starts to parse. The arguments must outlive the pass.
  Pass(const std::string& path, const Arguments& flags, const AnalysisSetup& setup,
       const Cache& cache);
  /// Waits for the parse, even if its result is not wanted.
  ~Pass();
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  /// Whether any source or flag mentions the architecture. Waits only until one does, or the file
  /// ends.
  bool meets_architecture() const { return meets_architecture_.get(); }

  /// Gives the pass its turn. At most once.
  llvm::Expected<View> finish(Sources& sources);

 private:
  llvm::Expected<View> read(const std::string& path, const Arguments& flags,
                            const AnalysisSetup& setup, const Cache& cache);
  void answer(bool meets_architecture);

  /// Absent once it is kept.
  std::optional<std::promise<bool>> answer_{std::in_place};
  std::shared_future<bool> meets_architecture_ = answer_->get_future();
  /// Null if the pass is not wanted.
  std::promise<Sources*> turn_;
  std::future<Sources*> sources_ = turn_.get_future();
  std::optional<llvm::Expected<View>> view_;
  llvm::thread thread_;
};

}  // namespace cuctor
