#pragma once

#include <vector>

#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// The uses of `objects` that would need an edit, or could not be kept, if they were rewritten.
std::vector<Use> find_uses(llvm::ArrayRef<Object> objects, const ObjectIndex& index,
                           const Unit& unit);

/// A use of that kind which covers the reference. Absent if it cannot be edited.
std::optional<Use> edit_at(const ObjectIndex::Reference& reference, Use::Kind kind,
                           const Unit& unit);

/// Likewise for the name in its declaration.
std::optional<Use> edit_at(const clang::VarDecl& variable, Use::Kind kind, const Unit& unit);

/// The edits that keep the meaning of the braces in the code that constructs `object`. Where one
/// cannot be made, the use is unpreservable.
std::vector<Use> protect_braces(const clang::VarDecl& object, llvm::ArrayRef<Reached> code,
                                const Unit& unit);

}  // namespace cuctor
