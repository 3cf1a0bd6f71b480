// Reads a type's layout: its scalars, its pointers, and what bytes alone cannot carry.
#pragma once

#include <map>
#include <memory>

#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

/// Whether the type, or an array's element, has a layout. After an error, many have none.
bool is_usable(clang::QualType type);

class Shapes {
 public:
  explicit Shapes(const Unit& unit) : unit_(unit) {}

  /// `type` must be complete. With `keeps_host_pointers`, its pointers count as plain numbers.
  std::shared_ptr<const Shape> of(clang::QualType type, bool keeps_host_pointers = false);

 private:
  const Unit& unit_;
  std::map<std::pair<const void*, bool>, std::shared_ptr<const Shape>> known_;
};

/// How `Shape::types`, `Effects::loads` and `Effects::stores` name a type.
std::string alias_class(clang::QualType type, const clang::ASTContext& ast);

}  // namespace cuctor
