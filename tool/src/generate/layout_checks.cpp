#include "generate/layout_checks.h"

#include <llvm/Support/FormatVariadic.h>

#include "generate/field_table.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

/// What `cuctor::is_like` takes for a member's type.
std::string model_of(const Layout* type) {
  while (type->kind == Kind::array) type = type->element;
  if (type->kind >= Kind::integer && type->kind < Kind::array) return "::cuctor::AnyNumber";
  if (type->holds_address() && !type->is_container()) return "::cuctor::AnyPointer";
  return type->spelling.empty() ? "::cuctor::AnyClass" : type->spelling;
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

std::string LayoutChecks::write(const Copies& copies) const {
  std::string text;
  for (const auto& [index, entry] : llvm::enumerate(classes_)) {
    const auto& [type, object] = entry;
    const std::string name = "cuctor_class_" + std::to_string(index + 1);
    std::string visible = llvm::formatv("sizeof({0}) == {1}", name, type->size);
    std::string hidden;
    for (const Layout::Member& member : type->members) {
      if (member.name.empty() || member.bits != 0 || member.is_reference || member.type->size == 0)
        continue;
      std::string& checks = member.is_public || type->friend_at ? visible : hidden;
      checks += llvm::formatv("{0}\n    CUCTOR_MEMBER({1}, {2}, {3}, {4}, {5})",
                              checks.empty() ? "" : " &&", name, member.name, member.offset,
                              member.type->size, model_of(member.type));
    }
    std::string assertion =
        llvm::formatv("CUCTOR_ASSERT_LAYOUT({0}, {1}, {2});", string_literal(quote(object->name)),
                      string_literal(quote(type->name)), visible);
    if (type->friend_at)
      assertion = llvm::formatv(
          "template <> struct cuctor_friend<::cuctor::LayoutOf<{0}>> {{ {1} };", name, assertion);
    text += llvm::formatv("typedef {0} {1};\n#line {2} {3}\n{4}\n", type->spelling, name,
                          object->place.line, copies.path_literal(object->place.file), assertion);
    if (!hidden.empty())
      text += llvm::formatv("template struct ::cuctor::Unchanged<{0},{1}>;\n", name, hidden);
  }
  if (text.empty()) return text;
  return "// Both compilers must lay these classes out as cuctor did.\nCUCTOR_BEGIN_LAYOUTS\n" +
         text + "CUCTOR_END_LAYOUTS\n";
}

}  // namespace cuctor
