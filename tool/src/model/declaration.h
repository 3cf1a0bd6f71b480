// How device objects are spelled: their declarations and the uses of their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/sources.h"

namespace cuctor {

/// One name in a declaration.
struct Declarator {
  /// How the initializer's text becomes part of a new-expression.
  enum class Form {
    none,     ///< `T x;`
    direct,   ///< `T x(a)`, `T x{a}` and `T x = {a}`: the text follows the type as it is.
    value,    ///< `T x = a` and `T x{a}`, where `T x(a)` or `T x({a})` means the same.
    text,     ///< `char x[] = "a"`
    convert,  ///< `T x = a` without explicit constructors, and braces that `new` cannot take.
  };

  /// The `Object::variable` that this declares.
  std::string variable;
  /// For an explicit specialization, its `Object::key`.
  std::string specialization;
  bool is_definition = false;
  /// With its qualifier and template arguments.
  Span name;
  Span template_arguments;
  /// The inside of an empty `[]`, and the bound that belongs there.
  std::optional<Position> missing_bound;
  std::string bound;
  std::vector<Span> specifiers;
  std::vector<Span> attributes;
  /// From the declarator's end to the comma or semicolon. `equals` lies within, if it is not empty.
  Span tail;
  Span equals;
  Form form = Form::none;
  /// For a qualified name, what opens each namespace on the way to it: "namespace app".
  std::vector<std::string> namespaces;
  /// For `auto` and deduced class arguments: the type, with "@" where a name goes. Empty if it
  /// cannot be printed, and must be deduced from the initializer again.
  std::optional<std::string> deduced_type;
};

/// A declaration of device objects, from its first token to its semicolon.
struct Declaration {
  enum class Kind { plain, primary_template, specialization, explicit_instantiation };

  Kind kind = Kind::plain;
  Span whole;
  /// `template <...>`, and a primary template's parameters as arguments: "<T, N>".
  Span template_header;
  std::string own_arguments;
  /// The names that `own_arguments` gives to unnamed parameters, and where they go in the header.
  std::vector<std::pair<Position, std::string>> added_names;
  /// The words that say where objects live, which a typedef cannot have: `static`, `__constant__`.
  std::vector<Span> specifiers;
  /// `alignas` and other attributes, which move to the storage.
  std::vector<Span> attributes;
  std::vector<Declarator> declarators;
  /// Whether it defines a class or an enumeration that has no name, outside any function.
  bool defines_unnamed_type = false;
  /// In a function: a place at namespace scope where the declaration would mean the same.
  std::optional<Position> outside;
};

/// A use of an object's name that may need an edit or a refusal.
struct Use {
  enum class Kind {
    name,              ///< Any use of an object whose storage would take its name.
    device_copy,       ///< Device code names an unmarked global.
    spaced_global,     ///< The definition of one that is to be aligned to `value`.
    declared_type,     ///< `decltype(name)`; the span covers all of that.
    compared_address,  ///< Its address is an operand of `==` or `!=`.
    constant_call,  ///< A call such as `std::size(name)`, whose `value` is needed at compile time.
    kernel_argument,  ///< Host code gives a kernel its address.
    host_read,  ///< These three are announced to the runtime: see <cuctor/detail/host_access.h>.
    host_write,
    host_keep,
    empty_braces,   ///< In its construction: `{}` that nvcc would give one element.
    listed_braces,  ///< In its construction: a list that nvcc would make the element of another.
    unpreservable,
  };

  Kind kind = Kind::name;
  /// The `Object::variable` and `Object::key` that it names.
  std::string variable;
  std::string object;
  Place place;
  Span span;
  /// The same text where it is written as a macro's argument, if an edit there is as good.
  std::optional<Span> in_argument;
  int64_t value = 0;
  /// For a use by host code.
  bool may_write = false;
  /// For a device copy: whether the compiler may evaluate the use.
  bool may_be_constant = false;
  /// For empty braces: what takes their place. For a static member that is selected from an
  /// object: the `.name` or `->name` with which the span ends.
  std::string replacement;
  /// For an unpreservable use, and a kernel's argument that cannot be edited.
  Reason::Kind obstacle = Reason::accepted;

  bool is_host_access() const { return kind >= Kind::host_read && kind <= Kind::host_keep; }
};

}  // namespace cuctor
