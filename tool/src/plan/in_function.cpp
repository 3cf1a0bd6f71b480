#include "plan/in_function.h"

namespace cuctor {

std::optional<Note> against_first_pass(const Candidate& candidate) {
  const Object& object = candidate.object();
  if (object.memory == Memory::managed) return Note{object.place, "it is __managed__"};
  if (object.destruction) return Note{object.place, "it has a destructor"};
  for (const Object* view : candidate.on_devices) {
    if (view->construction.host_only) return view->construction.host_only;
  }
  return std::nullopt;
}

std::optional<Note> against_per_block(const Candidate& candidate) {
  for (const Object* view : candidate.on_devices) {
    if (!view->local)
      return Note{view->place, "at namespace scope, no block passes its declaration"};
    if (view->local->divergent_entry) return view->local->divergent_entry;
    if (view->construction.host_only) return view->construction.host_only;
    if (!view->destruction) continue;
    if (view->local->divergent_exit) return view->local->divergent_exit;
    if (view->destruction->host_only) return view->destruction->host_only;
  }
  return std::nullopt;
}

}  // namespace cuctor
