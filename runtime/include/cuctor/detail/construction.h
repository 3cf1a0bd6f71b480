// What constructs an object in an output that does without the runtime.
#pragma once

#include <new>

namespace cuctor {

/// Runs an init function in the object's turn among the globals.
struct Construction {
  Construction(void* at, void (*init)(void*)) { init(at); }
};

}  // namespace cuctor
