// Comes first in every source of the archive, so that the standard library's templates are as
// hidden as the runtime's own code. A plug-in that exported them could never be unloaded: libstdc++
// would bind to some, and others would be unique symbols.
#pragma once

#include <cstddef>

#ifdef _GLIBCXX_VISIBILITY
#undef _GLIBCXX_VISIBILITY
#define _GLIBCXX_VISIBILITY(visibility)  // NOLINT(bugprone-reserved-identifier)
#endif
