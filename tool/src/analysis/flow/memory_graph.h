// An abstraction of memory: which region may hold a pointer to which, and what is done to each.
// It ignores the order of statements, and errs only toward more pointers and more accesses.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <array>
#include <deque>
#include <map>

#include "analysis/source/clang.h"

namespace cuctor {

struct Region {
  enum class Kind {
    local,     ///< A variable or a temporary of the function at hand.
    heap,      ///< What one call or `new` allocates.
    argument,  ///< What an argument points to. The caller knows.
    global,
    loaded,    ///< What `field` of `parent` pointed to before the function ran.
    outside,   ///< All that code which is out of sight can reach.
    untyped,   ///< Holds every address that has become a number or bytes.
    constant,  ///< Literals and code.
  };

  Kind kind;
  /// For an argument: the `Slot`. For the others: the declaration or expression that makes it.
  const void* origin = nullptr;
  /// For a global. Each use of a device object's name has a region of its own.
  const clang::VarDecl* variable = nullptr;
  const clang::Expr* use = nullptr;

  const Region* parent = nullptr;
  /// Null for any.
  const clang::FieldDecl* field = nullptr;
  unsigned depth = 0;
  /// It also stands for all that can be reached from it.
  bool is_deep = false;

  uintptr_t slot() const { return reinterpret_cast<uintptr_t>(origin); }
  const Region& root() const { return parent != nullptr ? parent->root() : *this; }
  /// Whether it held pointers before the function ran, and lasts after it.
  bool is_external() const { return kind >= Kind::argument && kind != Kind::constant; }
};

/// The arguments of a function are these two, and then its parameters.
enum Slot : unsigned { result_slot, this_slot, first_parameter_slot };

/// Gives equal regions one address.
class Regions {
 public:
  const Region* of(Region::Kind kind, const void* origin = nullptr);
  const Region* argument(unsigned slot);
  const Region* global(const clang::VarDecl& variable, const clang::Expr* use = nullptr);
  const Region* loaded(const Region* parent, const clang::FieldDecl* field, bool is_deep);

  /// What all the graphs with these regions have spent on large sets.
  size_t work = 0;

 private:
  const Region* intern(const Region& region);

  std::deque<Region> all_;
  llvm::DenseMap<std::tuple<int, const void*, const void*, const void*>, const Region*> known_;
};

struct Pointer {
  const Region* to;
  /// The member that it points at, if that is known to be a pointer or an array of them.
  const clang::FieldDecl* field = nullptr;
  /// It was cast from a pointer to numbers or bytes.
  bool is_untyped = false;

  bool operator==(const Pointer& other) const {
    return to == other.to && field == other.field && is_untyped == other.is_untyped;
  }
};

/// A set.
using Pointers = llvm::SmallVector<Pointer, 2>;

void add(Pointers& set, llvm::ArrayRef<Pointer> more);

/// Members that hold pointers of their own are told apart, but not those of a union.
Pointers with_field(Pointers pointers, const clang::FieldDecl* field);

enum class Touch {
  read,
  write,
  /// It is passed to code that is out of sight.
  unseen,
  freed,
  /// It goes to one of CUDA's symbol calls, or to cuctor's own.
  symbol,
  moved_by_hand,
  /// Its address becomes a number in the user's code.
  numbered,
  /// Its address matters modulo so much.
  aligned_to_16,
  aligned_to_64,
  aligned_to_256,
  /// A pointer is stored in its numbers or bytes.
  hides_pointer,
  /// A function that may launch a kernel is given its address, or one leaves that in its result or
  /// its arguments, or a variable holds it across a launch, or it is stored for good.
  lent_across_launch,
  returned,
  kept,
};

/// Where each kind of access happens, if it does.
class Touches {
 public:
  bool has(Touch touch) const { return (kinds_ >> static_cast<int>(touch) & 1) != 0; }
  clang::SourceLocation where(Touch touch) const { return places_[static_cast<int>(touch)]; }
  void add(Touch touch, clang::SourceLocation location);
  void add(const Touches& more);

  static constexpr int count = static_cast<int>(Touch::kept) + 1;

 private:
  unsigned kinds_ = 0;
  std::array<clang::SourceLocation, count> places_;
};

struct Store {
  using Key = std::tuple<const void*, const void*, const void*, const void*, int>;

  Pointer at;
  Pointer value;
  clang::SourceLocation location;
};

/// What a function does to external regions. All that it allocates is one `heap` region.
struct Flow {
  llvm::MapVector<const Region*, Touches> touches;
  std::vector<Store> stores;
  /// The arguments that it calls, each with the function's type. What they do to globals is left
  /// to the caller, which may know the function.
  llvm::SmallSetVector<std::pair<const Region*, const clang::Type*>, 1> callbacks;
  bool may_launch = false;
  bool calls_unseen = false;

  /// Grows with every fact.
  size_t weight() const;
};

/// Large sets of pointers cost the square of their size. Once a fixed amount of work has gone into
/// such sets, a graph puts each into the `untyped` region, and one region, the crowd, stands for
/// all that is reachable from there. What is done to the crowd counts for each of its members.
class MemoryGraph {
 public:
  MemoryGraph(Regions& regions, const clang::SourceManager& manager)
      : regions_(regions), manager_(manager) {}

  /// From now on, a chain of pointers that the function did not make is one region.
  void coarsen() { longest_chain_ = 1; }

  /// Code that is out of sight on one side cannot reach what was handed out on the other.
  void run_on_device(bool is_on_device) { side_ = is_on_device ? this : nullptr; }

  /// From now on, each write also stores a constant, so that `stores` tells the members written.
  void store_on_writes() { stores_on_writes_ = true; }

  Pointers load(llvm::ArrayRef<Pointer> from);
  void store(llvm::ArrayRef<Pointer> at, llvm::ArrayRef<Pointer> values,
             clang::SourceLocation where);
  void touch(llvm::ArrayRef<Pointer> targets, Touch touch, clang::SourceLocation where);
  /// `from`, and all that it leads to.
  Pointers closure(llvm::ArrayRef<Pointer> from);
  /// The same, with the members of the crowd listed one by one.
  Pointers full_closure(llvm::ArrayRef<Pointer> from);

  /// Null until there is one.
  const Region* crowd() const { return crowd_; }
  bool is_in_crowd(const Region* region) const;
  Pointers members_of_crowd() { return full_closure(Pointer{regions_.of(Region::Kind::untyped)}); }

  /// Does what a callee does, given its arguments by `Slot`. `site` stands for what it allocates.
  void apply(const Flow& callee, llvm::ArrayRef<Pointers> arguments, const void* site,
             clang::SourceLocation where);

  /// What a caller can tell of all this.
  Flow summarize();

  /// Changes whenever a pointer is added.
  size_t version() const { return known_.size() + crowded_.size(); }
  llvm::ArrayRef<Store> stores_in(const Region* region) const;
  const llvm::MapVector<const void*, std::vector<Store>>& stores() const { return stores_; }
  llvm::MapVector<const Region*, Touches> take_touches() { return std::exchange(touches_, {}); }

 private:
  llvm::ArrayRef<Store> visible_in(const Region* region) const;
  Pointer seen_through(const Region* holder, Pointer value) const;
  /// Leaves out what members of the crowd lead to, unless it `is_full`.
  Pointers stored_closure(llvm::ArrayRef<Pointer> from, bool is_full) const;
  Pointers closure(llvm::ArrayRef<Pointer> from, bool is_full);
  void add_touch(llvm::ArrayRef<Pointer> targets, Touch touch, clang::SourceLocation where);

  /// Counts the work on a set of this size, and tells whether it must join the crowd.
  bool is_too_large(size_t size);
  /// The set itself, or else the crowd, which it has then joined.
  Pointers bounded(Pointers set);
  void add_to_crowd(const Region* region);

  Regions& regions_;
  const clang::SourceManager& manager_;
  unsigned longest_chain_ = 3;
  /// The origin of the `outside` region that callees see.
  const void* side_ = nullptr;
  llvm::MapVector<const void*, std::vector<Store>> stores_;
  llvm::MapVector<const Region*, Touches> touches_;
  llvm::DenseSet<Store::Key> known_;
  bool stores_on_writes_ = false;
  const Region* crowd_ = nullptr;
  llvm::DenseSet<const void*> crowded_;
};

}  // namespace cuctor
