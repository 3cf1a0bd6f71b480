// What one compiler pass shows about a device object.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/declaration.h"
#include "model/layout.h"

namespace cuctor {

enum class Memory { constant, device, managed, shared };

/// "constant", "device", "managed" or "shared".
llvm::StringRef name_of(Memory memory);

/// A larger one would make a source that is slow to compile.
constexpr uint64_t largest_baked_object = uint64_t{4} << 20;

/// An object that some code names, or reaches through pointers.
struct Mention {
  /// Its `Object::key`.
  std::string object;
  Place place;
  /// Both cover what it owns. With neither, the code only takes its address.
  bool reads = false;
  bool writes = false;
};

/// What running some code involves, through every function that it calls.
struct Effects {
  /// Why it cannot run on the device.
  std::optional<Reason> host_only;
  /// Why it cannot run on the host.
  std::optional<Reason> device_only;
  std::vector<Mention> mentions;
  bool calls_unseen = false;
  /// Where it writes through a pointer whose targets are too many to be mentioned.
  std::optional<Reason> lost_write;

  std::optional<Reason> allocation;
  /// Where it allocates memory whose size the runtime cannot learn.
  std::optional<Reason> unsized_memory;
  /// The bases, and incomplete types, to which it converts a pointer to a larger object.
  std::set<std::string> upcasts;
  /// Each has as its subject a class with a vtable that it makes.
  std::vector<Reason> dynamic_classes;
  /// A function for both sides that it points to, and that generated code could not name.
  std::optional<Reason> unnamed_function;

  /// Where it turns the address of a device object into a number.
  std::optional<Reason> address_as_number;
  /// The same, if that may be the object's own.
  std::optional<Reason> own_address_as_number;
  /// Where it stores the object's address outside the object.
  std::optional<Reason> address_escapes;
  /// Whether it hands that address to code which is out of sight.
  bool is_kept_unseen = false;
  /// The object's value depends on its address modulo this.
  uint64_t alignment = 0;
  /// Where it puts a pointer into the object's numbers or bytes.
  std::optional<Reason> pointer_in_bytes;
  /// Whether any address becomes a number or bytes on the way.
  bool may_hide_address = false;

  /// One for each function of the user's that decides the value, by what it means in this pass.
  std::set<uint64_t> fingerprints;
  /// The same for code that counts only if both passes have it, by what identifies that code.
  std::map<uint64_t, std::set<uint64_t>> versions;
  /// The user's default constructors that it runs, by their names, and whether each is empty.
  std::map<std::string, bool> constructors;
};

/// What host code does with an object, or with what it owns, once it is constructed.
struct HostAccess {
  /// The first read or write that is in sight, and the first by a global's initializer.
  std::optional<Place> first;
  std::optional<Place> before_main;
  bool is_seen_to_write = false;
  /// A function for both sides uses it, which the host code of another file could call. That is no
  /// ground to rewrite it, or to refuse it.
  bool is_perhaps_used = false;
  bool may_write = false;
  bool follows_pointers = false;
  /// A destructor uses it, or a function that may be an exit handler.
  bool is_used_at_exit = false;
  /// Its address goes to code that is out of sight.
  bool is_handed_out = false;
  /// Host code may use it, at any time, through a pointer that no use of its name announces.
  bool stays_open = false;
  /// The same from its first use on, as another file's edit of that use may take this one's place.
  bool stays_open_once_named = false;
  /// It points to memory that one of the host's globals leads to as well.
  bool shares_memory = false;
  bool may_hide_address = false;
  /// It goes to one of CUDA's symbol calls, by its name or through a function.
  bool is_symbol = false;
  bool is_indirect_symbol = false;
  /// It goes to `cuctor::upload`, `download` or `construct`.
  bool is_moved_by_hand = false;
  bool is_constructed_later = false;
  /// Its only addresses are those of functions, in members that host code never reads.
  bool ignores_addresses = false;
  /// It may look for the value in the host's variable, where the compiler puts not even a
  /// constant's.
  bool misses_constant = false;
};

/// What device code does with an object. Until that is known, it is the worst.
struct DeviceAccess {
  bool is_used = true;
  bool writes = true;
  bool writes_owned = true;
  /// Kernels that do not name it may reach it.
  bool is_kept = true;
  /// It is seen to free memory that the object may point to.
  bool frees = false;
  bool is_seen_to_write = false;
};

/// A part of an initializer that only the host can evaluate.
struct HostArgument {
  Span span;
  bool is_lvalue = false;
  const Layout* layout = nullptr;
  Effects effects;
  /// For a constant or a bit-field: the arithmetic type that it is converted to.
  std::string converted_to;
};

/// An initializer divided between the two sides.
struct Split {
  /// In the order of evaluation.
  std::vector<HostArgument> arguments;
  /// Why the rest still cannot run on the device.
  std::optional<Reason> obstacle;
};

/// The facts about an object that is declared in a function.
struct LocalScope {
  /// Whether the function has a host version too, with an object of its own.
  bool also_on_host = false;
  /// For a `__shared__` object: why not every thread is sure to reach a barrier where it is
  /// declared, and where its scope ends.
  std::optional<Reason> divergent_entry;
  std::optional<Reason> divergent_exit;
  /// For a `__shared__` object: a member that its kernel reads, and that only its constructor sets.
  std::optional<Reason> unset_member;
};

/// The facts about a global with no memory space that device code names. It stays as it is, and the
/// device gets a copy.
struct Unmarked {
  /// Whether device code names it. If not, a pointer in another one may lead to it.
  bool is_named = true;
  /// Where it first does, or else the declaration.
  Place use;
  /// Whether the compiler may take that use, and get it wrong.
  bool may_go_unnoticed = false;
  /// What names it at the end of the file.
  std::string spelling;
  /// Whether its construction may come after that of the file's other globals.
  bool may_start_late = false;
  /// Its bytes, if it is a constant that holds no address.
  std::optional<std::string> value;
};

struct Object {
  /// Identifies the object in every pass.
  std::string key;
  /// Identifies what is written. All the objects that come from one template share it.
  std::string variable;
  /// For messages: "app::limits", "powers<int>".
  std::string name;
  std::string identifier;
  Place place;
  Memory memory = Memory::constant;

  bool is_defined = false;
  bool is_const = false;
  /// Any file may define it: it is `inline`, a template's instance, or an inline function's static.
  bool is_inline = false;
  bool in_toolchain = false;
  /// The namespaces around it, from the global one: "::app::".
  std::string scope;
  /// The name of its device symbol, or empty if nvcc makes that name unique to the file.
  std::string symbol;
  bool has_internal_linkage = false;
  /// For a specialization of a variable template: its arguments, as valid at the end of the file.
  std::optional<std::string> template_arguments;
  bool is_explicit_specialization = false;
  std::optional<LocalScope> local;
  std::optional<Unmarked> unmarked;

  /// Marked CUCTOR_NO_INIT, or a `__shared__` object that its library initializes by other means.
  bool no_init = false;
  /// Whether a pointer in it may lead anywhere, as it is marked CUCTOR_HOST_POINTER.
  bool keeps_host_pointers = false;
  /// Whether its class has an `operator&`, which nvcc would apply to a reference with its name.
  bool hides_address = false;
  bool parallel = false;
  bool manual = false;
  /// Whether C++ gives it its value before any dynamic initialization.
  bool is_constant_initialized = false;
  /// Whether it has an initializer, or a constructor that is not trivial.
  bool has_initial_value = true;
  /// Neither it nor any member can change.
  bool is_immutable = false;

  /// Why nvcc refuses it, or skips its constructor. Absent if nvcc handles it.
  std::optional<Reason> rejection;
  /// Whether nvcc accepts it, but gives it the wrong value.
  bool is_miscompiled = false;
  /// Why its declaration cannot be rewritten.
  std::optional<Reason> obstacle;

  const Layout* layout = nullptr;
  Effects construction;
  /// Absent if its destructor does nothing.
  std::optional<Effects> destruction;
  Split split;
  /// Why its initializer must not be run at build time.
  std::optional<Reason> impurity;

  /// In the host pass, and in the device passes.
  HostAccess host;
  DeviceAccess device;

  /// Whether, with separate compilation, the device code of other files can name it.
  bool is_exported() const { return !has_internal_linkage && !unmarked; }

  /// Whether it comes from a variable template, of which other files may have the same instance.
  bool is_instance_for_all_files() const {
    return template_arguments && is_inline && !has_internal_linkage && memory != Memory::managed;
  }

  Part whole() const { return {layout, "", place, false, keeps_host_pointers}; }

  /// Whether host code finds its value without cuctor's help.
  bool has_value_on_host() const { return is_immutable && !host.misses_constant; }

  /// Whether the storage takes the object's name, since no static reference can be bound to it.
  bool needs_accessor() const {
    return memory == Memory::managed || memory == Memory::shared || local || template_arguments ||
           hides_address;
  }
};

}  // namespace cuctor
