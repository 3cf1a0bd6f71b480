// libstdc++ hides what its lists, trees, hash tables and optionals hold: behind pointers to a base
// of their nodes, in raw bytes, or in a union. This gives their layouts the true types.
#pragma once

#include <deque>

#include "analysis/layout/type_layout.h"

namespace cuctor {

/// `layout` is that of `record`, as it is declared. New layouts go to `all`.
void reveal_elements(const clang::CXXRecordDecl& record, Layout& layout, Layouts& layouts,
                     std::deque<Layout>& all, const Unit& unit);

}  // namespace cuctor
