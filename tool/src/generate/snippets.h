// The pieces of C++ that generated code is made of. They are written against <cuctor/generated.h>.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>

#include "generate/macros.h"
#include "plan/plan.h"

namespace cuctor {

/// The names that generated code gives to what belongs to one variable.
struct Names {
  std::string stem;

  std::string type() const { return "cuctor_type_" + stem; }
  std::string storage() const { return "cuctor_storage_" + stem; }
  std::string init() const { return "cuctor_init_" + stem; }
  std::string upload() const { return "cuctor_upload_" + stem; }
  std::string object() const { return "cuctor_object_" + stem; }
  std::string recipe() const { return "cuctor_recipe_" + stem; }
};

/// Hands out names that are unique in the translation unit.
class NamePool {
 public:
  Names take(llvm::StringRef identifier);

 private:
  llvm::StringSet<> taken_;
  llvm::StringMap<unsigned> repeats_;
};

/// "__constant__" and so on.
std::string keyword_of(Memory memory);

/// Generated lines end here, where they can.
constexpr size_t line_width = 100;

/// Generated code, with a line break wherever a line would be too long, and one at its end.
std::string filled(const std::string& code, size_t indent = 4);

/// The length of the string literal that `code` starts with, or else 1.
size_t length_of_piece(llvm::StringRef code);

std::string line_directive(unsigned line);

/// One line that says what becomes of an object.
std::string comment_on(const Decision& decision);

struct Initializer {
  Declarator::Form form;
  /// The declarator's tail, less any `=`.
  std::string text;
  unsigned line;
};

/// The statement that constructs a `type` at `cuctor_at`.
std::string construct_statement(const std::string& type, const Initializer& initializer,
                                const Macros& macros, bool in_function = false);

/// The same for the calling thread's element of an array.
std::string construct_element_statement(const std::string& type);

/// The statements that give the pointers to members in a `type` at `cuctor_at` their null value.
std::string null_member_statements(const Layout& type);

/// What gives a global the earliest turn among the program's.
constexpr llvm::StringRef early_attribute = "__attribute__((init_priority(101)))\n";

}  // namespace cuctor
