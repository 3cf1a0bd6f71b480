// What one pass shows of the code that the device runs.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/layout.h"

namespace cuctor {

/// A function that generated code can name at the end of the file.
struct FunctionName {
  /// "::app::step<float>"
  std::string name;
  /// Of a pointer to it, with "@" where a name goes.
  std::string pointer_type;

  bool operator==(const FunctionName& other) const {
    return name == other.name && pointer_type == other.pointer_type;
  }
};

struct Kernel {
  Place place;
  /// Absent if it cannot be named.
  std::optional<FunctionName> function;
  /// The keys of the objects that it may name. Absent if it calls code that is out of sight.
  std::optional<std::set<std::string>> objects;
  /// Just inside its opening brace, if that can be edited.
  std::optional<Position> body;
};

/// What a slot of a vtable calls.
struct VirtualCall {
  std::string owner;
  /// The type of the object that it is called on: "const Shape&".
  std::string object_type;
  std::string method;
  /// With "@" where a name goes.
  std::string result;
  std::vector<std::string> parameters;
  /// From the subobject that the slot's vtable serves to the owner.
  int64_t adjustment = 0;
  /// Where to make generated code a friend, if the method is not public.
  std::optional<Position> friend_at;
};

/// A class with a vtable, of which the host may make objects that device code can use.
struct DynamicClass {
  struct Slot {
    /// An offset. Zero for a function that the device cannot call.
    int64_t number = 0;
    std::optional<VirtualCall> call;
  };

  std::string spelling;
  const Layout* layout = nullptr;
  /// Its vtables, one after another, as the Itanium ABI lays them out.
  std::vector<Slot> slots;
  /// The offset of each vtable pointer, with the slot that it points at.
  std::vector<std::pair<uint64_t, uint64_t>> address_points;
};

struct DeviceCode {
  /// Whether all of it has been analyzed.
  bool is_known = false;
  /// The `Layout::Member::id`s of all that it may read. Absent if that is not known.
  std::optional<std::set<std::string>> members;
  std::vector<Kernel> kernels;
  /// Those for both sides that a pointer in an object may lead to.
  std::vector<FunctionName> functions;
  std::vector<DynamicClass> classes;
  /// The `Layout::name`s of all the classes with vtables that objects may hold or lead to.
  std::set<std::string> reached_classes;
};

}  // namespace cuctor
