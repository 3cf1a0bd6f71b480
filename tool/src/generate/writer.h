// Writes the code that takes the place of a declaration.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

#include "generate/copies.h"
#include "generate/editor.h"
#include "generate/layout_checks.h"
#include "generate/literals.h"
#include "generate/registration.h"
#include "generate/spelling.h"
#include "plan/plan.h"

namespace cuctor {

class Writer {
 public:
  Writer(const Plan& plan, const Copies& copies, const Macros& macros, Editor& editor);

  void rewrite(const Declaration& declaration);

  /// What goes at the end of the main source, once every declaration is rewritten.
  std::string epilogue(const LayoutChecks& layouts);
  /// What goes in front of the user's code, once all else is written.
  std::string prologue() const;
  const std::vector<BakedSite>& baked_sites() const { return baked_sites_; }

  const Object& object_of(llvm::StringRef variable) const;
  const Object& object_of(const Declaration& declaration) { return *lead_of(declaration).object; }

 private:
  struct Variable {
    /// Of its rewritten objects. A template has many; a variable that stays as it is has none.
    std::vector<const Decision*> decisions;
    Names names;
    const Declaration* first_declaration = nullptr;
    bool is_redeclared = false;
    /// The type of its storage, and any baked value. See `pod_of`.
    mutable std::optional<Literal> pod;

    const Decision& lead() const { return *decisions.front(); }
  };

  /// One declarator of the declaration being rewritten.
  struct Site {
    const Declaration& declaration;
    const Declarator& declarator;
    Spelling& spelling;
    const Variable& variable;
  };

  /// The decision for the first object that a declaration has rewritten.
  const Decision& lead_of(const Declaration& declaration);

  const Literal& pod_of(const Variable& variable);
  /// For a variable whose storage takes its name.
  std::string storage_type_of(const Variable& variable);

  /// An object's upload function, and the statement that registers it. Without a runtime to tell,
  /// objects are listed at the end instead.
  std::string register_object(Registration registration);
  /// Lists the objects that an init kernel reads, and tells `registration` of the list.
  std::string list_inputs(Registration& registration) const;
  std::string openings() const;

  // At namespace scope: namespace_scope.cpp.
  std::string write_global(const Site& site);
  std::string write_referenced_storage(const Site& site, std::string& storage);
  std::string write_host_variable(const Site& site);
  std::string write_folded(const Site& site, const std::string& symbol);
  std::string attributes_of(const Site& site);
  std::string write_construction(const Site& site, const std::string& storage);
  std::string write_arguments(const Site& site, std::vector<Substitution>& substitutions,
                              Registration& user);

  // In a function: function_scope.cpp.
  std::string write_local(const Site& site);
  std::string move_out_of_function(const Site& site, const std::string& alias);

  // Variable templates: templates.cpp.
  std::string write_template(const Site& site);
  /// Registers an instance of a template unless that is done, after the instances that it needs.
  std::string register_instance(const Object& instance);
  std::string register_prerequisites(const Decision& decision);

  // For a global with no mark: unmarked.cpp.
  std::string write_copy(const Decision& decision);

  // With no host code: module.cpp.
  std::string module_entries();

  // With no runtime: upload_function.cpp.
  std::string upload_function();
  std::string upload_statements();

  const Plan& plan_;
  const Copies& copies_;
  const Macros& macros_;
  Editor& editor_;
  NamePool pool_;
  Pods pods_;
  FieldTables tables_;
  llvm::StringMap<Variable> variables_;
  llvm::DenseMap<const Object*, const Decision*> decisions_;
  /// The instances of templates that are still to be registered.
  llvm::DenseMap<const Object*, const Decision*> pending_instances_;
  /// For each object that is registered so far: the address of the host's, from any scope.
  llvm::DenseMap<const Object*, std::string> host_addresses_;
  std::string global_names_;
  std::vector<BakedSite> baked_sites_;
  std::vector<Registration> listed_objects_;
};

/// `text` inside the namespaces of a qualified declarator.
std::string within_namespaces(const Declarator& declarator, std::string text);

/// An init function, whose statement has the line of the user's initializer.
std::string init_function(const llvm::Twine& signature, unsigned line,
                          const std::string& statement);

}  // namespace cuctor
