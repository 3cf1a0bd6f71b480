// What one compiler pass shows about a device object.
#pragma once

#include <cstdint>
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

struct Mention {
  /// The `Object::key` of the object that is named.
  std::string object;
  Access access = Access::read;
  Place place;
};

/// More than any read-only segment of a binary holds, so that all of one is copied.
constexpr uint64_t unknown_text_extent = uint64_t{1} << 40;

/// What running some code involves, through every function that it calls.
struct Effects {
  /// Why it cannot run on the device.
  std::optional<Reason> host_only;
  /// Why it cannot run on the host.
  std::optional<Reason> device_only;
  /// Why its result is of more use if it runs on the device: it allocates, for instance.
  std::optional<Reason> prefers_device;
  /// Where it turns the object's address into a number.
  std::optional<Reason> address_as_number;
  /// Where it stores the object's address outside the object.
  std::optional<Reason> address_escapes;

  /// Where it puts a pointer into bytes that the layout does not show as one.
  std::optional<Reason> hidden_pointer;

  /// Whether it names a host variable that the initializers of other globals may have changed.
  bool reads_host_state = false;

  std::vector<Mention> mentions;
  /// The types that it reads and writes through pointers and references.
  std::set<std::string> loads;
  std::set<std::string> stores;
  /// The classes to which it converts a pointer to a larger, derived one.
  std::set<std::string> upcasts;
  /// The size of the largest constant that it names and that may have a zero byte inside it.
  uint64_t text_extent = 0;
  /// Equal in two passes if the user's code that decides the value is the same in both.
  uint64_t fingerprint = 0;
};

/// A part of an initializer that only the host can evaluate.
struct HostArgument {
  Span span;
  bool is_lvalue = false;
  const Layout* layout = nullptr;
  Effects effects;
  /// For a constant that is converted to this arithmetic type. Braces allow that where they would
  /// not for the variable that takes its place.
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

  /// Marked CUCTOR_NO_INIT, or a `__shared__` object that its library initializes by other means.
  bool no_init = false;
  /// Whether a pointer in it may lead anywhere, as it is marked CUCTOR_HOST_POINTER.
  bool keeps_host_pointers = false;
  /// Whether its class has an `operator&`, which nvcc would apply to a reference with its name.
  bool hides_address = false;
  bool parallel = false;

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

  Part whole() const { return {layout, "", place, false, keeps_host_pointers}; }

  /// Whether the storage takes the object's name, since no static reference can be bound to it.
  bool needs_accessor() const {
    return memory == Memory::managed || memory == Memory::shared || local || template_arguments ||
           hides_address;
  }
};

}  // namespace cuctor
