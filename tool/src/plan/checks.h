// The plan's refusals and warnings.
#pragma once

#include <optional>
#include <vector>

#include "plan/candidates.h"
#include "plan/choose_side.h"

namespace cuctor {

Diagnostic refusal(const Object& object, const llvm::Twine& text, Objection notes);

Diagnostic warning(const Object& object, const llvm::Twine& text, const llvm::Twine& way_out);

/// For an object that neither side can construct.
Diagnostic refusal_by_both_sides(const Object& object, const Objection& against_host,
                                 const Objection& against_device, const PlanOptions& options);

/// Whether the object's declarations can be rewritten at all.
std::optional<Diagnostic> check_spelling(const Candidate& candidate, const Variable& variable,
                                         const PlanOptions& options);

/// Whether the objects that its construction touches can be used from either side.
std::optional<Diagnostic> check_contacts(const Object& object, llvm::ArrayRef<Contact> contacts);

/// Whether the host and the device agree on the object's layout.
std::optional<Diagnostic> check_layout(const Candidate& candidate);

/// Adds the errors and warnings about a rewritten variable's uses.
void check_uses(const Variable& variable, bool has_host_code, std::vector<Diagnostic>& diagnostics);

/// The bytes of constant memory that the decisions use.
uint64_t constant_bytes_of(llvm::ArrayRef<Decision> decisions);
std::optional<Diagnostic> check_constant_bank(llvm::ArrayRef<Decision> decisions);

}  // namespace cuctor
