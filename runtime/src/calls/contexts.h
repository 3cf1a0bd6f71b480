// The contexts and streams in which this binary's objects have been used.
#pragma once

#include <list>

#include "device/context.h"

namespace cuctor::detail {

/// The stream of a use.
struct UsedStream : Stream {
  /// The id of the capture that it is in, or 0.
  unsigned long long capture = 0;
};

class Contexts {
 public:
  explicit Contexts(Registry& registry) : registry_(registry) {}

  std::list<Context>& all() { return contexts_; }

  /// Null if it has not been used.
  Context* find(ContextId id);

  /// For the current context, which has that id. Null if no object needs it.
  Context* find_or_add(ContextId id);

  /// Drops those that have been destroyed unseen, as by cuCtxDestroy.
  void drop_dead();
  void clear();

  UsedStream describe(const Task& task, const Context& context, Use& use) const;

  void note_stream(StreamEvent event, cudaStream_t stream, ContextId id);

 private:
  Registry& registry_;
  std::list<Context> contexts_;
  /// A green context has an id of its own, and the objects of its primary context.
  std::unordered_map<ContextId, Context*> by_id_;
  /// The ids of those whose creation was seen, and whose destruction therefore will be.
  std::unordered_map<cudaStream_t, unsigned long long> streams_;
};

}  // namespace cuctor::detail
