#include "analysis/flow/memory_graph.h"

#include <llvm/ADT/Sequence.h>

namespace cuctor {
namespace {

constexpr size_t largest_free_set = 32;
constexpr size_t most_work = 1'000'000;

/// All uses of a variable's name see the same pointers in it.
const void* identity_of(const Region* region) {
  return region->variable != nullptr ? static_cast<const void*>(region->variable) : region;
}

/// The one label of all the links in the nodes of a standard container. Null for any other member.
/// What is any number of links away is one region, or a tree would make one for each path.
const clang::FieldDecl* link_label_of(const clang::FieldDecl* field) {
  if (field == nullptr || !field->getType()->isPointerType()) return nullptr;
  const clang::RecordDecl& node = *field->getParent();
  if (!node.getName().starts_with("_") || !node.getName().ends_with("_node_base")) return nullptr;
  return *llvm::find_if(node.fields(),
                        [](const auto* each) { return each->getType()->isPointerType(); });
}

Store::Key key_of_store(const Store& store) {
  const auto& [at, value, location] = store;
  return {at.to, at.field, value.to, value.field, 2 * at.is_untyped + value.is_untyped};
}

template <class Visit>
void for_each_touch(const Touches& touches, Visit visit) {
  for (const int kind : llvm::seq(Touches::count)) {
    const auto touch = static_cast<Touch>(kind);
    if (touches.has(touch)) visit(touch, touches.where(touch));
  }
}

}  // namespace

const Region* Regions::intern(const Region& region) {
  const int kind = 2 * static_cast<int>(region.kind) + static_cast<int>(region.is_deep);
  const Region*& known = known_[{kind, region.origin, region.parent, region.field}];
  if (known == nullptr) known = &all_.emplace_back(region);
  return known;
}

const Region* Regions::of(Region::Kind kind, const void* origin) { return intern({kind, origin}); }

const Region* Regions::argument(unsigned slot) {
  return of(Region::Kind::argument, reinterpret_cast<const void*>(uintptr_t{slot}));
}

const Region* Regions::global(const clang::VarDecl& variable, const clang::Expr* use) {
  const clang::VarDecl* first = variable.getCanonicalDecl();
  return intern(
      {Region::Kind::global, use != nullptr ? static_cast<const void*>(use) : first, first, use});
}

const Region* Regions::loaded(const Region* parent, const clang::FieldDecl* field, bool is_deep) {
  if (parent->is_deep || parent->kind == Region::Kind::outside) return parent;
  if (link_label_of(field) != nullptr && parent->field == field) return parent;
  if (parent->kind == Region::Kind::untyped) is_deep = true;
  return intern({Region::Kind::loaded, nullptr, nullptr, nullptr, parent, is_deep ? nullptr : field,
                 parent->depth + 1, is_deep});
}

void add(Pointers& set, llvm::ArrayRef<Pointer> more) {
  if (more.size() <= largest_free_set) {
    for (const Pointer& pointer : more) {
      if (!llvm::is_contained(set, pointer)) set.push_back(pointer);
    }
    return;
  }
  llvm::append_range(set, more);
  llvm::DenseSet<std::tuple<const void*, const void*, int>> seen;
  llvm::erase_if(set, [&](const Pointer& pointer) {
    return !seen.insert({pointer.to, pointer.field, pointer.is_untyped}).second;
  });
}

Pointers with_field(Pointers pointers, const clang::FieldDecl* field) {
  if (const clang::FieldDecl* label = link_label_of(field)) field = label;
  const bool is_label = field != nullptr && !field->getParent()->isUnion() &&
                        !field->getType()->getBaseElementTypeUnsafe()->isRecordType();
  for (Pointer& pointer : pointers) pointer.field = is_label ? field : nullptr;
  return pointers;
}

void Touches::add(Touch touch, clang::SourceLocation location) {
  if (has(touch)) return;
  kinds_ |= 1U << static_cast<int>(touch);
  places_[static_cast<int>(touch)] = location;
}

void Touches::add(const Touches& more) {
  for_each_touch(more, [&](Touch touch, clang::SourceLocation location) { add(touch, location); });
}

size_t Flow::weight() const {
  size_t facts = stores.size() + callbacks.size() + static_cast<int>(may_launch) +
                 static_cast<int>(calls_unseen);
  for (const auto& [region, each] : touches) for_each_touch(each, [&](auto, auto) { ++facts; });
  return facts;
}

llvm::ArrayRef<Store> MemoryGraph::stores_in(const Region* region) const {
  const auto found = stores_.find(identity_of(region));
  return found != stores_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<Store>();
}

/// What a use of an object's name reaches through the object's own pointers belongs to that use.
Pointer MemoryGraph::seen_through(const Region* holder, Pointer value) const {
  const Region& root = holder->root();
  const Region& target = *value.to;
  if (root.use == nullptr || target.root().variable != root.variable) return value;
  value.to = target.parent == nullptr ? &root
                                      : regions_.loaded(seen_through(holder, {target.parent}).to,
                                                        target.field, target.is_deep);
  return value;
}

/// What goes outside counts as used in every way from then on, so nothing is learned by following
/// it back, and the graph would grow with the square of such addresses.
llvm::ArrayRef<Store> MemoryGraph::visible_in(const Region* region) const {
  return region->kind != Region::Kind::outside ? stores_in(region) : llvm::ArrayRef<Store>();
}

bool MemoryGraph::is_in_crowd(const Region* region) const {
  return crowded_.contains(identity_of(region));
}

bool MemoryGraph::is_too_large(size_t size) {
  if (size <= largest_free_set) return false;
  regions_.work += size;
  if (regions_.work > most_work && crowd_ == nullptr) {
    const Region* untyped = regions_.of(Region::Kind::untyped);
    crowd_ = regions_.loaded(untyped, nullptr, true);
    add_to_crowd(untyped);
    add_to_crowd(crowd_);
  }
  return crowd_ != nullptr;
}

void MemoryGraph::add_to_crowd(const Region* region) {
  for (llvm::SmallVector<const Region*> left = {region}; !left.empty();) {
    const Region* next = left.pop_back_val();
    // These two hold nothing that is followed, and all that has them would join.
    if (next->kind == Region::Kind::constant || next->kind == Region::Kind::outside ||
        !crowded_.insert(identity_of(next)).second)
      continue;
    for (const Store& store : stores_in(next)) left.push_back(store.value.to);
  }
}

Pointers MemoryGraph::bounded(Pointers set) {
  if (!is_too_large(set.size())) return set;
  store(Pointer{regions_.of(Region::Kind::untyped)}, set, {});
  Pointers all = {{crowd_}};
  if (llvm::any_of(set, std::mem_fn(&Pointer::is_untyped))) all.push_back({crowd_, nullptr, true});
  return all;
}

Pointers MemoryGraph::load(llvm::ArrayRef<Pointer> from) {
  Pointers found;
  for (const auto& [region, field, is_untyped] : from) {
    if (is_untyped) {
      found.push_back({regions_.loaded(regions_.of(Region::Kind::untyped), nullptr, true)});
      continue;
    }
    if (is_too_large(visible_in(region).size())) {
      store(Pointer{regions_.of(Region::Kind::untyped)}, Pointer{region}, {});
      found.push_back({crowd_, nullptr, true});
    } else {
      for (const Store& store : visible_in(region)) {
        if (field == nullptr || store.at.field == nullptr || store.at.field == field)
          found.push_back(seen_through(region, store.value));
      }
    }
    if (is_in_crowd(region)) found.push_back({crowd_});
    if (region->is_external())
      found.push_back({regions_.loaded(region, field, region->depth + 1 >= longest_chain_)});
  }
  Pointers values;
  add(values, found);
  return bounded(std::move(values));
}

void MemoryGraph::store(llvm::ArrayRef<Pointer> at, llvm::ArrayRef<Pointer> values,
                        clang::SourceLocation where) {
  for (const Pointer& target : at) {
    if (target.to->kind == Region::Kind::constant) continue;
    if (target.to->kind == Region::Kind::outside) touch(closure(values), Touch::unseen, where);
    is_too_large(values.size());
    for (const Pointer& value : values) {
      const bool is_from_untyped = value.to->root().kind == Region::Kind::untyped;
      if (is_from_untyped && (target.is_untyped || target.to->kind == Region::Kind::untyped))
        continue;
      if (known_.insert(key_of_store({target, value})).second)
        stores_[identity_of(target.to)].push_back({target, value, where});
      if (is_in_crowd(target.to)) add_to_crowd(value.to);
      if (!target.is_untyped) continue;
      touch(target, Touch::hides_pointer, where);
      store(Pointer{regions_.of(Region::Kind::untyped)}, value, where);
    }
  }
}

void MemoryGraph::touch(llvm::ArrayRef<Pointer> targets, Touch touch, clang::SourceLocation where) {
  if (stores_on_writes_ && touch == Touch::write)
    store(targets, Pointer{regions_.of(Region::Kind::constant)}, where);
  add_touch(targets, touch, where);
}

void MemoryGraph::add_touch(llvm::ArrayRef<Pointer> targets, Touch touch,
                            clang::SourceLocation where) {
  for (const Pointer& target : targets) {
    if (target.to->kind != Region::Kind::constant) touches_[target.to].add(touch, where);
  }
}

Pointers MemoryGraph::stored_closure(llvm::ArrayRef<Pointer> from, bool is_full) const {
  Pointers all;
  llvm::SmallDenseSet<const Region*> seen;
  const auto reach = [&](const Pointer& pointer) {
    if (seen.insert(pointer.to).second) all.push_back({pointer.to});
  };
  llvm::for_each(from, reach);
  for (size_t i = 0; i != all.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    if (is_in_crowd(all[i].to)) {
      reach({crowd_});
      if (!is_full) continue;
    }
    for (const Store& store : visible_in(all[i].to)) reach(seen_through(all[i].to, store.value));
  }
  return all;
}

Pointers MemoryGraph::closure(llvm::ArrayRef<Pointer> from, bool is_full) {
  Pointers all = stored_closure(from, is_full);
  for (const Pointer& pointer : Pointers(all)) {
    if (pointer.to->is_external()) all.push_back({regions_.loaded(pointer.to, nullptr, true)});
  }
  return stored_closure(all, is_full);
}

Pointers MemoryGraph::closure(llvm::ArrayRef<Pointer> from) {
  return bounded(closure(from, /*is_full=*/false));
}

Pointers MemoryGraph::full_closure(llvm::ArrayRef<Pointer> from) {
  return closure(from, /*is_full=*/true);
}

void MemoryGraph::apply(const Flow& callee, llvm::ArrayRef<Pointers> arguments, const void* site,
                        clang::SourceLocation where) {
  llvm::DenseMap<const Region*, Pointers> known;
  const auto translate = [&](const auto& self, const Pointer& pointer) -> Pointers {
    const Region* region = pointer.to;
    if (!known.contains(region)) {
      Pointers here = {
          {region->kind == Region::Kind::heap ? regions_.of(Region::Kind::heap, site) : region}};
      if (region->kind == Region::Kind::outside) {
        here = {{regions_.of(Region::Kind::outside, side_)}};
      } else if (region->kind == Region::Kind::argument) {
        here = region->slot() < arguments.size() ? arguments[region->slot()] : Pointers();
      } else if (region->kind == Region::Kind::loaded) {
        here = load(self(self, {region->parent, region->field}));
        if (region->is_deep) here = closure(here);
        for (size_t count = 0; link_label_of(region->field) != nullptr &&
                               std::exchange(count, here.size()) != here.size();)
          add(here, load(with_field(here, region->field)));
      }
      known[region] = std::move(here);
    }
    Pointers result = known[region];
    for (Pointer& each : result) {
      if (pointer.field != nullptr) each.field = pointer.field;
      each.is_untyped |= pointer.is_untyped;
    }
    return result;
  };
  // A message is of more use at the last place in the user's files.
  const auto blame = [&](clang::SourceLocation inner) {
    return inner.isInvalid() || (where.isValid() && manager_.isInSystemHeader(inner)) ? where
                                                                                      : inner;
  };
  for (const auto& [at, value, location] : callee.stores) {
    store(translate(translate, at), translate(translate, value), blame(location));
  }
  for (const auto& [region, touches] : callee.touches) {
    const Pointers targets = translate(translate, {region});
    for_each_touch(touches,
                   [&](Touch kind, auto location) { add_touch(targets, kind, blame(location)); });
  }
}

Flow MemoryGraph::summarize() {
  Pointers external;
  for (const auto& [identity, stores] : stores_) {
    if (!stores.empty() && stores.front().at.to->is_external())
      external.push_back({stores.front().at.to});
  }
  for (const Store& store : stores_in(regions_.of(Region::Kind::outside)))
    external.push_back(store.value);
  const Pointers lasting = stored_closure(external, /*is_full=*/true);
  const auto as_seen = [&](const Region* region) {
    return region->kind < Region::Kind::argument ? regions_.of(Region::Kind::heap) : region;
  };

  Flow flow;
  llvm::DenseSet<Store::Key> listed;
  llvm::SmallDenseSet<const void*> done;
  for (const Pointer& holder : lasting) {
    if (!done.insert(identity_of(holder.to)).second) continue;
    for (Store store : stores_in(holder.to)) {
      auto& [at, value, location] = store;
      at.to = as_seen(at.to);
      value.to = as_seen(value.to);
      if (listed.insert(key_of_store(store)).second) flow.stores.push_back(store);
    }
  }
  for (const auto& [region, touches] : touches_) {
    if (region->is_external()) flow.touches[region] = touches;
  }
  return flow;
}

}  // namespace cuctor
