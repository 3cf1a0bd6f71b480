// The objects of this binary: when their values are taken, how they point to each other, and which
// of them a kernel may reach. Guarded by the process's lock. Never loads or starts CUDA.
#pragma once

#include <deque>
#include <map>
#include <string_view>
#include <unordered_set>

#include "process/record.h"

namespace cuctor::detail {

class Registry {
 public:
  /// The host's side of a device variable, rewritten or not.
  struct Variable {
    Range host;
    const void* symbol;
    /// Null for a plain variable.
    Record* record;

    /// Whether its end is the address of nothing else.
    bool has_guard() const {
      // The linker may have kept another file's variable in place of an inline object's storage.
      return record != nullptr && !record->is_adopted && record->object.variable == nullptr &&
             (record->object.inline_symbol == nullptr || record->object.first_instance != nullptr);
    }
  };

  struct Owner {
    Record* record = nullptr;
    const Block* block = nullptr;
  };

  // registry.cpp

  const Symbols& symbols() const { return symbols_; }
  Symbols& symbols() { return symbols_; }
  const CodeLists& code() const { return code_; }
  std::deque<Record>& records() { return records_; }

  void add_symbol(const Symbol& symbol);
  void add_code(CodeList list);
  void remove_code(const void* owner);

  /// Null if the storage has an object already.
  Record* add(Description object, Unit unit);
  /// After the host constructor, if there is one.
  void finish_construction(Record& record);
  /// Adds a record for the symbol at `address` as soon as that is one, unless it has or had an
  /// object, or is a constant. Without `is_named` it is only a guess that host code uses it.
  void adopt(Address address, bool is_named = true);
  void withdraw(Record& record);

  /// Absent if no object has this storage.
  std::optional<std::size_t> size_of_object(const void* storage) const;
  void note_baked(const void* storage, std::size_t size) { baked_sizes_[storage] = size; }

  /// Whether any object that a file registered is left.
  bool has_objects() const { return registered_ != 0; }
  /// Forgets all objects. No context may have them.
  void clear();

  /// Takes the values of the objects of a file whose constructors have all run.
  void seal(Unit unit);

  /// Admits the objects so far, for a use of CUDA in the midst of a file's constructors. A use by
  /// another binary on another thread has nothing to do with them, and leaves them alone.
  void admit_waiting(bool is_own_use);

  /// For when CUDA may have provided `__managed__` variables.
  void take_late_managed_turns();

  /// Changes when an object becomes due.
  std::uint64_t arrivals() const { return arrivals_; }

  /// Calls `visit` with each live object whose host address is `address`.
  template <class Visit>
  void for_each_at(Address address, Visit visit) {
    for (auto [each, last] = by_host_.equal_range(address); each != last; ++each) {
      if (each->second->stage != Record::Stage::withdrawn) visit(*each->second);
    }
  }

  /// Of an object whose pointers the host code of another file follows.
  void note_followed(Address object) { followed_.insert(object); }
  bool is_followed(const Record& record) const { return followed_.count(record.host.begin) != 0; }

  /// The variable that `address` is inside. Of its symbols, that of `module` if it has one.
  std::optional<Variable> variable_holding(Address address, Module module = nullptr) const;

  /// The due objects that a kernel may reach, or for null any kernel.
  const Records& reach_of(const void* stub);

  /// Lets every kernel reach the object.
  void share(Record& record);

  // inline_objects.cpp

  /// How many of this binary's symbols for an inline object do not follow this host object.
  std::size_t count_namesakes(const Record& record) const;

  /// Generated code names a template's instance by its own file's storage.
  Address host_address_of(const volatile void* named) const;

  // refresh.cpp

  /// Takes in what the host has written to the objects that `list()` gives, and passes that on to
  /// what their replicas have pending. That may lengthen the list, so it is asked for again.
  template <class List>
  void refresh(List list) {
    for (std::uint64_t version = 0; version != version_ + reach_version_;) {
      version = version_ + reach_version_;
      for (Record* record : list()) {
        if (record->needs_comparing() || record->linked_at != version_) refresh_one(*record);
      }
    }
  }

  void refresh_only(Record& record) {
    refresh([&] { return std::array{&record}; });
  }

  /// Whether the object's value or its links may be out of date.
  bool may_be_stale(const Record& record) const {
    return record.needs_comparing() || record.was_opened || record.linked_at != version_;
  }

  /// The block of an object other than `except` that `address` is inside, or else the end of.
  Owner find_owner(Address address, const Record* except) const;

  /// For memory that the program has pinned since a pointer to it was followed.
  void stop_following_cuda_memory();

 private:
  void note_arrival();
  void take_turns(Record& record);
  Records find_reach(const void* stub);

  void join_existing_object(Description& object) const;

  void refresh_one(Record& record);
  void walk_again(Record& record);
  void link(Record& record);
  Record::Link link_target(Record& record, Address target);

  Symbols symbols_;
  CodeLists code_;
  /// In order of registration.
  std::deque<Record> records_;
  std::multimap<Address, Record*> by_host_;
  std::unordered_map<const void*, Record*> by_storage_;
  std::unordered_map<const void*, std::size_t> baked_sizes_;
  std::unordered_set<Address> withdrawn_;
  std::unordered_set<Address> to_adopt_;
  std::unordered_set<Address> followed_;
  /// By their symbols' names.
  std::unordered_map<std::string_view, Records> inline_objects_;
  std::size_t registered_ = 0;
  Records unsealed_;
  Records waiting_;
  /// Those that have had blocks besides their own.
  Records owners_;
  /// Those that have followed a pointer.
  Records followers_;
  std::unordered_map<const void*, Records> reaches_;

  std::uint64_t arrivals_ = 1;
  /// Changes when an object, a block or a class comes or goes, and so a pointer may lead elsewhere.
  std::uint64_t version_ = 1;
  std::uint64_t reach_version_ = 1;
  std::uint64_t reaches_found_at_ = 0;
};

}  // namespace cuctor::detail
