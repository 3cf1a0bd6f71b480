#include "analysis/layout/nodes.h"

#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringMap.h>

#include "analysis/rules/standard_library.h"

namespace cuctor {
namespace {

using clang::QualType;
using Kind = Layout::Kind;

/// The new types of the library's members, by their names. Null leaves one out.
using NewTypes = llvm::StringMap<const Layout*>;

/// Returns whether it has changed any member, at any depth.
bool retype(Layout& layout, const NewTypes& types, std::deque<Layout>& all) {
  bool has_changed = false;
  for (Layout::Member& member : layout.members) {
    if (member.place.line != 0) continue;
    if (const auto found = types.find(member.name); found != types.end()) {
      member.type = found->second;
    } else if (Layout inner = *member.type; retype(inner, types, all)) {
      member.type = &all.emplace_back(std::move(inner));
    } else {
      continue;
    }
    // The links lead to the elements, whichever of them device code reads.
    if (member.name != "_M_storage") member.id.clear();
    has_changed = true;
  }
  llvm::erase_if(layout.members, [](const Layout::Member& each) { return each.type == nullptr; });
  return has_changed;
}

/// Null if it is no class that is made of nodes.
QualType node_type_of(const clang::CXXRecordDecl& record, const Unit& unit) {
  static const llvm::StringMap<llvm::StringRef> aliases = {{"list", "_Node"},
                                                           {"forward_list", "_Node"},
                                                           {"_Rb_tree", "_Link_type"},
                                                           {"_Hashtable", "__node_type"}};
  const auto alias = aliases.find(record.getName());
  if (alias == aliases.end() || !owns_host_memory(record)) return {};
  const auto* found =
      record.lookup(&unit.ast.Idents.get(alias->second)).find_first<clang::TypedefNameDecl>();
  if (found == nullptr) return {};
  QualType node = found->getUnderlyingType();
  if (node->isPointerType()) node = node->getPointeeType();
  return unit.sema.isCompleteType(record.getLocation(), node) ? node : QualType();
}

QualType first_argument_of(const clang::CXXRecordDecl& instance) {
  return cast<clang::ClassTemplateSpecializationDecl>(instance).getTemplateArgs()[0].getAsType();
}

}  // namespace

void reveal_elements(const clang::CXXRecordDecl& record, Layout& layout, Layouts& layouts,
                     std::deque<Layout>& all, const Unit& unit) {
  if (!isa<clang::ClassTemplateSpecializationDecl>(record) || !is_in_cxx_library(record, unit))
    return;
  if (record.getName() == "_Optional_payload_base") {
    layout.members.front().type = layouts.of(first_argument_of(record));
    layout.is_optional = true;
    return;
  }
  const QualType node_type = node_type_of(record, unit);
  if (node_type.isNull()) return;

  Layout& node = all.emplace_back(*layouts.of(node_type));
  const auto address = [&](Kind kind, const Layout* element, uint64_t words) {
    return &all.emplace_back(
        Layout{kind, "links", {}, words * sizeof(void*), alignof(void*), element});
  };
  const Layout* link = address(Kind::link, &node, 1);
  const Layout* owner = address(Kind::unique, &node, 1);
  const Layout* chain = address(Kind::chain, &node, 1);
  retype(node,
         {{"_M_storage", layouts.of(first_argument_of(*node_type->getAsCXXRecordDecl()))},
          {"_M_left", owner},
          {"_M_right", owner},
          {"_M_parent", link},
          {"_M_next", link},
          {"_M_prev", link},
          {"_M_nxt", link}},
         all);
  retype(layout,
         {{"_M_parent", owner},
          {"_M_left", link},
          {"_M_right", link},
          {"_M_next", chain},
          {"_M_prev", link},
          {"_M_nxt", chain},
          {"_M_buckets", address(Kind::buckets, link, 2)},
          {"_M_bucket_count", nullptr},
          {"_M_single_bucket", link}},
         all);
}

}  // namespace cuctor
