// The identity of a translation unit.
#pragma once

namespace cuctor {
namespace detail {

/// The address of a file's `this_unit`.
using Unit = const void*;

static char this_unit __attribute__((unused));

}  // namespace detail
}  // namespace cuctor
