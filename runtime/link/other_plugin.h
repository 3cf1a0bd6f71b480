// mold keeps only the last plug-in on its command line, and loads it only to read LTO code. The one
// that it needs then is the compiler's, which comes earlier.
#pragma once

namespace cuctor::link {

/// Loads the compiler's plug-in, if the command line has one that the linker has not loaded.
void* load_displaced_plugin();

}  // namespace cuctor::link
