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

/// See `Object::scope` and `Object::symbol`.
std::string scope_of(const clang::VarDecl& variable);
std::string symbol_of(const clang::VarDecl& variable, clang::ASTContext& ast);

/// A declaration of `placeholder` with that type, if the type can be named at namespace scope.
std::optional<std::string> spell(clang::QualType type, llvm::StringRef placeholder,
                                 const clang::ASTContext& ast);
std::optional<std::string> spell(llvm::ArrayRef<clang::TemplateArgument> arguments,
                                 const clang::ASTContext& ast);

/// "struct ::app::Light", which no variable of that name can hide.
std::optional<std::string> spell_class(const clang::CXXRecordDecl& record);

/// Absent if the function cannot be named at the end of the file.
std::optional<FunctionName> name_at_end(const clang::FunctionDecl& function);

}  // namespace cuctor
