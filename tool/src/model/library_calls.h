// The C++ library's functions that device code calls. They are host functions, but nvcc compiles
// one for the device too if any of its declarations says so, even a last one at the end of the
// file. Clang does if all of them say so.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/sources.h"

namespace cuctor {

struct Redeclaration {
  enum class Kind {
    instance,    ///< Of a template: an explicit instantiation.
    befriended,  ///< Any other member or specialization: a friend declaration.
    function,    ///< A plain one, in its namespace.
    /// One that goes in front of all code: a `constexpr` one that needs only the library's names,
    /// or a whole template, where no declaration could single out an instance.
    first,
    /// A defaulted member, which has no spaces but its callers'. The text is a call of it.
    called,
    /// No function, but one of the library's function objects, such as `std::ranges::size`.
    object,
  };

  Kind kind = Kind::instance;
  /// Without its execution spaces or its semicolon. It may use private names.
  std::string text;
  /// For a function, what opens each namespace on the way to it: "namespace std".
  std::vector<std::string> namespaces;
  /// For one that goes first: any template head, and the standard header that declares it.
  std::string head;
  std::string header;
};

/// Each is a friend, or at global scope an instance.
using EarlyDeclarations = std::set<std::pair<Redeclaration::Kind, std::string>>;

struct LibraryCalls {
  /// For Clang: where the name of each of their declarations starts, and where that ends.
  std::map<Position, Position> marks;
  /// For nvcc. Callers come before what they call.
  std::vector<Redeclaration> functions;
  /// Those among them that must be declared before a call is parsed, by where.
  std::map<Position, EarlyDeclarations> early;
  /// Whether they lead to a function that <cuctor/detail/library.h> defines.
  bool needs_definitions = false;
  Place first_call;
  /// Each is a headline with a cause.
  std::vector<Reason> refusals;

  /// For Clang, that header also has the members of `std::string` instantiated in each file.
  bool needs_header() const { return needs_definitions || !marks.empty(); }
  bool is_empty() const { return marks.empty() && functions.empty() && !needs_definitions; }
};

}  // namespace cuctor
