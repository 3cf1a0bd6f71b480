// Names for declarations and types: for messages, for generated code, and for the linker.
#pragma once

#include <optional>
#include <string>

#include "analysis/source/unit.h"
#include "model/device_code.h"

namespace cuctor {

/// As a message quotes it: "app::limits", "powers<int>", "Light::Light".
std::string display_name(const clang::NamedDecl& decl);
std::string display_name(clang::QualType type, const clang::ASTContext& ast);

/// See `Object::key` and `Object::variable`.
std::string key_of(const clang::VarDecl& variable, const Unit& unit);
std::string variable_of(const clang::VarDecl& variable, const Unit& unit);

/// The declaration as it is written, if a template produced this one; else null.
const clang::VarDecl* pattern_of(const clang::VarDecl& variable);

/// See `Object::is_inline`, `Object::scope` and `Object::symbol`.
bool is_defined_by_each_file(const clang::VarDecl& variable);
std::string scope_of(const clang::Decl& decl);
std::string symbol_of(const clang::VarDecl& variable, clang::ASTContext& ast);

/// An explicit instantiation may use private names, as may code that turns off access checks.
enum class Naming { anywhere, with_private_names };

/// A declaration of `placeholder` with that type, if the type can be named at namespace scope.
std::optional<std::string> spell(clang::QualType type, llvm::StringRef placeholder,
                                 const clang::ASTContext& ast, Naming naming = Naming::anywhere);
std::optional<std::string> spell(llvm::ArrayRef<clang::TemplateArgument> arguments,
                                 const clang::ASTContext& ast, Naming naming = Naming::anywhere);

/// What names a variable in an explicit instantiation at the end of the file.
std::optional<std::string> spell_variable(const clang::VarDecl& variable);

/// Whether it is in an unnamed namespace, and its qualified name leads to something outside that.
bool is_hidden_by_outer_name(const clang::NamedDecl& decl);

/// "struct ::app::Light", which no variable of that name can hide.
std::optional<std::string> spell_class(const clang::CXXRecordDecl& record);

/// Absent if the function cannot be named at the end of the file.
std::optional<FunctionName> name_at_end(const clang::FunctionDecl& function);

}  // namespace cuctor
