#include "driver/verdict.h"

#include "support/files.h"

namespace cuctor {
namespace {

std::string grounds_in(llvm::ArrayRef<Rewrite> rewrites) {
  RecordWriter grounds;
  for (const Rewrite& rewrite : rewrites) {
    for (const Decision& decision : rewrite.plan.decisions) {
      if (!decision.is_rewritten()) continue;
      grounds.add(decision.object->name);
      grounds.add(decision.reason);
    }
  }
  return grounds.bytes();
}

}  // namespace

Verdict::Verdict(Cache cache, const Arguments& command) : cache_(std::move(cache)) {
  key_.add("verdict");
  key_.add(resolve("."));
  key_.add_all(command);
  if (const std::optional<Cache::Entry> entry = cache_.load(key_)) grounds_ = entry->parts.front();
}

bool Verdict::was_refused_for(llvm::ArrayRef<Rewrite> rewrites) const {
  return grounds_ == grounds_in(rewrites);
}

void Verdict::note_refusal(llvm::ArrayRef<Rewrite> rewrites) const {
  const std::string grounds = grounds_in(rewrites);
  grounds.empty() ? forget() : cache_.store(key_, llvm::StringRef(grounds));
}

void Verdict::forget() const {
  if (was_refused()) cache_.remove(key_);
}

}  // namespace cuctor
