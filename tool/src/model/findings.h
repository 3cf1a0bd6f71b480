// All that the analysis learns about a translation unit. It owns its data and holds nothing of
// Clang's, so planning and generation work without the AST.
#pragma once

#include <deque>
#include <vector>

#include "model/declaration.h"
#include "model/object.h"
#include "model/sources.h"

namespace cuctor {

/// What one of nvcc's passes sees.
struct View {
  std::deque<Layout> layouts;
  /// In the order of their definitions.
  std::vector<Object> objects;
  std::vector<Declaration> declarations;
  std::vector<Use> uses;
  /// Of the initializers of the host's globals. Empty unless some object's construction reads
  /// those.
  Effects host_globals;
};

struct Findings {
  Sources sources;
  View host;
  std::deque<View> devices;
};

}  // namespace cuctor
