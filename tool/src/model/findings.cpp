#include "model/findings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuctor {
namespace {

void mark_unread_members(Findings& findings) {
  std::set<std::string> read;
  for (const View& view : findings.devices) {
    if (!view.code.members) return;
    read.insert(view.code.members->begin(), view.code.members->end());
  }
  if (!findings.host.code.members) return;
  for (Layout& layout : findings.host.layouts) {
    for (Layout::Member& member : layout.members) {
      // Nothing else knows the size of a string's text, to which another member may point.
      member.is_unread = !member.id.empty() && read.count(member.id) == 0 &&
                         member.type->kind != Layout::Kind::string &&
                         find_address({member.type}).has_value();
    }
  }
}

void forget_differing_pointees(Findings& findings) {
  static const Layout unknown;
  for (const View& view : findings.devices) {
    llvm::StringMap<const Layout*> by_name;
    for (const Layout& layout : view.layouts) {
      if (layout.kind == Layout::Kind::pointer) by_name.try_emplace(layout.name, layout.element);
    }
    for (Layout& layout : findings.host.layouts) {
      if (layout.kind != Layout::Kind::pointer) continue;
      const Layout* on_device = by_name.lookup(layout.name);
      if (on_device == nullptr || find_difference(*layout.element, *on_device))
        layout.element = &unknown;
    }
  }
}

}  // namespace

void reconcile_layouts(Findings& findings) {
  mark_unread_members(findings);
  forget_differing_pointees(findings);
}

}  // namespace cuctor
