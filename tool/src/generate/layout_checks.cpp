#include "generate/layout_checks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/field_table.h"
#include "generate/snippets.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

std::string condition_for(const Layout::Member& member, const Pod& pod) {
  const auto is_twin = [&](const PodField& field) {
    return field.member == &member && field.type.is_alike;
  };
  if (llvm::any_of(pod.fields, is_twin)) return "CUCTOR_FIELD(" + member.name + ")";
  return llvm::formatv("CUCTOR_FIELD_AT({0}, {1}, {2})", member.name, member.offset,
                       member.type->size);
}

std::string assertions_for(const Layout& type, const Pod& pod, const Object& object) {
  llvm::SmallVector<std::string> visible;
  llvm::SmallVector<std::string> hidden;
  for (const Layout::Member& member : type.members) {
    if (member.name.empty() || member.bits != 0 || member.is_reference || member.type->size == 0)
      continue;
    (member.is_public || type.friend_at ? visible : hidden).push_back(condition_for(member, pod));
  }
  const std::string names = string_literal(object.name) + ", " + pod.name;
  std::string text =
      filled(llvm::formatv("CUCTOR_ASSERT_LAYOUT({0}, ({1}), {2});", names, type.spelling,
                           visible.empty() ? "true" : llvm::join(visible, " && ")));
  if (!hidden.empty()) {
    text += filled(llvm::formatv("CUCTOR_ASSERT_PRIVATE_LAYOUT({0}, {1});", names,
                                 llvm::join(hidden, " && ")));
  }
  return text;
}

}  // namespace

LayoutChecks::LayoutChecks(const Plan& plan) {
  const Object* first = nullptr;
  for (const Decision& decision : plan.decisions) {
    const bool is_copied =
        decision.strategy == Strategy::upload || decision.strategy == Strategy::bake;
    if (!is_copied && !(decision.has_table() && plan.has_host_code)) continue;
    if (first == nullptr) first = decision.object;
    add(decision.whole(), *decision.object, decision.has_table());
  }
  for (const DynamicClass& described : plan.classes) add({described.layout}, *first, true);
}

void LayoutChecks::add(const Part& part, const Object& object, bool follows_pointers) {
  const Layout& type = *part.type;
  if (part.is_unread || !seen_.insert(&type).second) return;
  for (const Layout::Member& member : type.members) add(part / member, object, follows_pointers);
  const bool leads_on = type.kind == Kind::array ||
                        (follows_pointers && part.is_followed() && type.element != nullptr &&
                         (type.is_container() || is_copyable_target(*type.element)));
  if (leads_on) {
    Part element = part;
    element.type = type.element;
    add(element, object, follows_pointers);
  }
  if (!type.spelling.empty()) classes_.insert({&type, &object});
}

std::set<Position> LayoutChecks::friends() const {
  std::set<Position> places;
  for (const auto& [type, object] : classes_) {
    if (type->friend_at) places.insert(*type->friend_at);
  }
  return places;
}

std::string LayoutChecks::write(const Copies& copies, Pods& pods) const {
  for (const auto& [type, object] : classes_) pods.of(*type);
  std::string text;
  // An assertion relies on those of its members' classes.
  for (const Layout* type : pods.classes()) {
    const Object* object = classes_.lookup(type);
    if (object == nullptr) continue;
    text += llvm::formatv("#line {0} {1}\n", object->place.line,
                          copies.path_literal(object->place.file));
    text += assertions_for(*type, pods.of(*type), *object);
  }
  return text;
}

}  // namespace cuctor
