#include "driver/rejection_cache.h"

namespace cuctor {
namespace {

std::string rewritten_objects(llvm::ArrayRef<Rewrite> rewrites) {
  RecordWriter record;
  for (const Rewrite& rewrite : rewrites) {
    for (const Decision& decision : rewrite.plan.decisions) {
      if (!decision.is_rewritten()) continue;
      record.add(decision.object->key);
      record.add(static_cast<uint64_t>(decision.strategy));
      record.add(decision.object->rejection.has_value());
    }
  }
  return record.bytes();
}

}  // namespace

RejectionCache::RejectionCache(Cache cache, const Arguments& command) : cache_(std::move(cache)) {
  key_.add("rejection");
  key_.add(resolve("."));
  key_.add_all(command);
  if (const std::optional<Cache::Entry> entry = cache_.load(key_)) objects_ = entry->parts.front();
}

bool RejectionCache::matches(llvm::ArrayRef<Rewrite> rewrites) const {
  return objects_ == rewritten_objects(rewrites);
}

void RejectionCache::store(llvm::ArrayRef<Rewrite> rewrites) const {
  const std::string objects = rewritten_objects(rewrites);
  objects.empty() ? forget() : cache_.store(key_, llvm::StringRef(objects));
}

}  // namespace cuctor
