// Each file describes its objects for its own kernels: it leaves out the members that those never
// read, and stores its own module's addresses of code. A pointer from another file's object may
// need more than that.
#pragma once

#include <set>

#include "device/obstacle.h"
#include "process/registry.h"

namespace cuctor::detail {

class OtherFiles {
 public:
  /// For the pointers in `image`, which is of `record`.
  OtherFiles(const Registry& registry, const Record& record, const Image& image)
      : registry_(registry), record_(record), image_(image) {}

  /// Whether kernels can use all that `pointer` leads to, as its own file's table has them do.
  Obstacle check(const Field& pointer, Address target);

 private:
  struct Pointee {
    Address address;
    Element element;
  };

  const Field* table_of(const Field& field);
  Registry::Owner owner_of(Address address) const;
  Obstacle check_one(const Field* table, const Pointee& pointee, std::vector<Pointee>& further);

  const Registry& registry_;
  const Record& record_;
  const Image& image_;
  std::set<const Field*> tables_;
  /// By their rows.
  std::set<std::pair<Address, const Field*>> checked_;
};

}  // namespace cuctor::detail
