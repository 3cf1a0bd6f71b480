// All that the analysis learns about a translation unit. It owns its data and holds nothing of
// Clang's, so planning and generation work without the AST.
#pragma once

#include <deque>
#include <vector>

#include "model/declaration.h"
#include "model/device_code.h"
#include "model/library_calls.h"
#include "model/object.h"
#include "model/sources.h"

namespace cuctor {

/// A replacement for the global `operator new`, `operator new[]` or either `operator delete`.
struct Allocator {
  enum class Kind { single, array, release };

  Kind kind;
  /// The name of the size, or of the memory to release.
  std::string parameter;
  /// With its braces.
  Span body;
};

/// What one of nvcc's passes sees.
struct View {
  std::deque<Layout> layouts;
  /// In the order of their definitions.
  std::vector<Object> objects;
  std::vector<Declaration> declarations;
  std::vector<Use> uses;
  DeviceCode code;
  LibraryCalls library;
  std::vector<Allocator> allocators;
};

struct Findings {
  Sources sources;
  View host;
  std::deque<View> devices;
};

/// Tells the host's layouts what only the device passes know: which members with addresses no
/// device code reads, and which pointers lead to a type that differs there, and so cannot be copied
/// as one.
void reconcile_layouts(Findings& findings);

}  // namespace cuctor
