// The plan's refusals and warnings.
#pragma once

#include <optional>
#include <vector>

#include "plan/candidates.h"
#include "plan/contacts.h"

namespace cuctor {

Diagnostic refusal(Reason::Kind headline, const Object& object, llvm::ArrayRef<Reason> causes);
Diagnostic warning(Reason::Kind headline, const Object& object);

/// Whether the object's declarations can be rewritten at all.
std::optional<Diagnostic> check_spelling(const Candidate& candidate, const Variable& variable,
                                         const PlanOptions& options);

/// Whether the objects that its construction touches can be used from either side.
std::optional<Diagnostic> check_contacts(const Object& object, llvm::ArrayRef<Contact> contacts);

/// Whether the host and the device agree on the object's layout.
std::optional<Diagnostic> check_layout(const Candidate& candidate);

/// Adds the errors about a rewritten variable's uses.
void check_uses(const Variable& variable, std::vector<Diagnostic>& diagnostics);

/// The bytes of constant memory that the decisions use.
uint64_t constant_bytes_of(llvm::ArrayRef<Decision> decisions);
std::optional<Diagnostic> check_constant_bank(llvm::ArrayRef<Decision> decisions);

}  // namespace cuctor
