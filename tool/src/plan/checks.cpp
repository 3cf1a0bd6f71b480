#include "plan/checks.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {
namespace {

using Severity = Diagnostic::Severity;

constexpr size_t most_listed_objects = 5;

bool uses_constant_bank(const Decision& decision) {
  const Object& object = *decision.object;
  return object.memory == Memory::constant && object.is_defined && !object.in_toolchain &&
         decision.strategy != Strategy::first_pass;
}

}  // namespace

Diagnostic refusal(Reason::Kind headline, const Object& object, llvm::ArrayRef<Reason> causes) {
  return explain(Severity::error, {headline, object.place, object.name}, causes);
}

Diagnostic warning(Reason::Kind headline, const Object& object) {
  return explain(Severity::warning, {headline, object.place, object.name});
}

std::optional<Diagnostic> check_spelling(const Candidate& candidate, const Variable& variable,
                                         const PlanOptions& options) {
  const Object& object = candidate.object();
  if (object.obstacle) return refusal(Reason::cannot_rewrite, object, *object.obstacle);
  const bool may_be_in_one_pass = object.local || object.template_arguments;
  const bool moves_by_pass = llvm::any_of(
      candidate.on_devices, [&](const Object* view) { return view->memory != object.memory; });
  if (variable.is_spelled_by_pass || moves_by_pass ||
      (!candidate.is_in_every_pass && !may_be_in_one_pass)) {
    return refusal(Reason::cannot_rewrite, object, Reason{Reason::declared_by_pass});
  }
  if (!options.is_relocatable && !object.template_arguments && variable.declarations.size() > 1) {
    return refusal(Reason::extern_needs_rdc, object, Reason{Reason::copy_in_each_file});
  }
  if (object.memory != variable.instances.front()->object().memory) {
    return refusal(Reason::cannot_rewrite, object, Reason{Reason::spaces_differ});
  }
  return std::nullopt;
}

std::optional<Diagnostic> check_contacts(const Object& object, llvm::ArrayRef<Contact> contacts) {
  for (const Contact& contact : contacts) {
    const Object& other = contact.other->object();
    const auto refuse = [&](Reason::Kind headline, Reason::Kind cause) {
      return explain(Severity::error, {headline, object.place, object.name, other.name},
                     Reason{cause, contact.place});
    };
    if (contact.reads && !other.is_defined)
      return refuse(Reason::from_other_file, Reason::unordered_files);
    if (object.memory == Memory::managed && other.memory != Memory::managed && !contact.reads &&
        has_followed_pointer(object.whole()))
      return refuse(Reason::with_address_of, Reason::address_by_context);
  }
  return std::nullopt;
}

std::optional<Diagnostic> check_layout(const Candidate& candidate) {
  const Object& object = candidate.object();
  const auto is_long_double = [](const Part& part) {
    return part.type->kind == Layout::Kind::long_double;
  };
  if (const std::optional<Part> part = find_part(object.whole(), is_long_double)) {
    return refusal(Reason::two_layouts, object, part->as(Reason::long_double));
  }
  for (const Object* view : candidate.on_devices) {
    if (const std::optional<std::string> path = find_difference(*object.layout, *view->layout))
      return refusal(Reason::two_layouts, object, Reason{Reason::layout_differs, {}, *path});
  }
  return std::nullopt;
}

void check_uses(const Variable& variable, std::vector<Diagnostic>& diagnostics) {
  const Candidate& first = *variable.instances.front();
  for (const Use* use : variable.uses) {
    const bool is_harmless =
        use->obstacle == Reason::braces_doubled && !first.decision.runs_host_code();
    if (use->kind != Use::Kind::unpreservable || is_harmless) continue;
    diagnostics.push_back(
        explain(Severity::error, {Reason::cannot_keep_use, use->place, first.object().name},
                {{use->obstacle}, first.decision.reason.leads_to(Reason::rewritten_as)}));
  }
}

uint64_t constant_bytes_of(llvm::ArrayRef<Decision> decisions) {
  uint64_t bytes = 0;
  for (const Decision& decision : llvm::make_filter_range(decisions, uses_constant_bank)) {
    bytes += decision.object->layout->size;
  }
  return bytes;
}

std::optional<Diagnostic> check_constant_bank(llvm::ArrayRef<Decision> decisions) {
  const uint64_t bytes = constant_bytes_of(decisions);
  if (bytes <= constant_bank_size) return std::nullopt;
  std::vector<Reason> sizes;
  for (const Decision& decision : llvm::make_filter_range(decisions, uses_constant_bank)) {
    const Object& object = *decision.object;
    sizes.push_back({Reason::takes_bytes, object.place, object.name, "", object.layout->size});
  }
  llvm::stable_sort(sizes, [](const Reason& a, const Reason& b) { return a.number > b.number; });
  return explain(Severity::error,
                 {Reason::bank_overflow, sizes.front().place, sizes.front().subject, "", bytes},
                 llvm::ArrayRef(sizes).take_front(most_listed_objects));
}

}  // namespace cuctor
