#include "analysis/objects/host_access.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/objects/uses.h"
#include "analysis/rules/clang_rules.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

/// What comes of one use of a name, or of the address that an object's constructor had.
struct Outcome {
  bool is_accessed = false;
  bool is_written = false;
  bool spans_launch = false;
  /// Whether it is used after its expression has ended, and perhaps after a launch.
  bool outlives = false;
  bool is_accessed_after_start = false;
};

enum class Run { before_main, later, perhaps };

class HostUses {
 public:
  HostUses(const ObjectIndex& index, const Unit& unit, View& view)
      : index_(index), unit_(unit), view_(view) {
    for (const ObjectIndex::Reference& each : index.references) {
      if (each.symbol_call != nullptr) direct_symbols_.insert(each.expression);
      if (each.is_evaluated && !each.is_kernel_argument)
        used_in_place_.insert(each.expression->getExprLoc());
    }
    for (Object& object : view.objects) objects_[object.key] = &object;
  }

  void note_touches(const ProgramFlow::AllTouches& all, Run run) {
    const bool is_before_main = run == Run::before_main;
    llvm::DenseMap<std::pair<const Region*, int>, Touches> merged;
    for (const auto& [region, touches] : all) {
      Object* object = find(object_of(*region, unit_));
      if (object == nullptr) continue;
      note_for_object(*region, touches, run, *object);
      if (touches.has(Touch::returned)) returned_.insert(region->root().use);
      merged[{&region->root(), region->depth != 0}].add(touches);
    }
    // A copy of a pointer member matters only if the host follows it.
    for (const auto& [key, touches] : merged) {
      const bool is_unseen = touches.has(Touch::unseen);
      if (!is_unseen && !touches.has(Touch::read) && !touches.has(Touch::write)) continue;
      const Region& root = *key.first;
      Outcome& outcome = outcomes_[root.origin];
      outcome.is_accessed = true;
      if (!is_before_main) followed_after_start_.insert(key);
      outcome.is_accessed_after_start |= !is_before_main;
      outcome.is_written |=
          (is_unseen || touches.has(Touch::write)) && (key.second || is_writable(*root.variable));
      outcome.spans_launch |= touches.has(Touch::lent_across_launch);
      outcome.outlives |= is_unseen || touches.has(Touch::kept) ||
                          (touches.has(Touch::returned) && touches.has(Touch::lent_across_launch));
      if (root.use == nullptr && !is_before_main) find(root.variable)->host.stays_open = true;
    }
  }

  /// For addresses that some code stores, and that other code follows.
  void note_kept_pointers(const ProgramFlow::Rest& rest) {
    const auto is_followed = [&](const Region* region) {
      return followed_after_start_.contains({&region->root(), region->depth != 0});
    };
    for (const Region* region : llvm::make_filter_range(rest.kept_early, is_followed))
      outcomes_[region->root().origin].outlives = true;
    // The host may fetch an address that a kernel has stored, and no edit of that use would tell.
    const auto open = [&](const Region* region) {
      if (Object* object = find(object_of(*region, unit_))) object->host.stays_open = true;
    };
    llvm::for_each(llvm::make_filter_range(rest.kept_by_init_kernels, is_followed), open);
    for (const auto& [region, touches] : rest.on_device) {
      if (touches.has(Touch::kept) && outcomes_.lookup(region->root().origin).is_accessed)
        open(region);
    }
  }

  void note_reference(const ObjectIndex::Reference& reference) {
    Object* object = find(reference.variable);
    if (object == nullptr || object->local) return;
    HostAccess& host = object->host;
    if (const clang::FunctionDecl* callee = reference.symbol_call) {
      host.is_constructed_later |= is_cuctor_call(*callee, "construct", unit_);
      (is_cuda_call(*callee, unit_) ? host.is_symbol : host.is_moved_by_hand) = true;
      return;
    }
    if (reference.is_kernel_argument) {
      host.is_symbol = host.is_indirect_symbol = true;
      std::optional<Use> use = edit_at(reference, Use::Kind::kernel_argument, unit_);
      if (!use) return;
      if (used_in_place_.contains(reference.expression->getExprLoc()))
        use->obstacle = Reason::not_always_an_address;
      view_.uses.push_back(std::move(*use));
      return;
    }
    host.misses_constant |= misses_constant(*reference.expression, reference.function, unit_);
    Outcome outcome = outcomes_.lookup(reference.expression);
    // The linker keeps one file's edit of such a use, which must serve the callers in all of them.
    if (is_returned_to_other_files(reference, *object)) {
      host.stays_open_once_named |= outcome.outlives;
      if (!host.first && !reference.function->getReturnType()->isVoidPointerType())
        host.first = unit_.map.place_of(reference.expression->getExprLoc());
      outcome.is_accessed = true;
      outcome.is_written |= is_writable(*reference.variable);
    }
    if (!outcome.is_accessed) return;
    // Code around a global's address would make its initialization a dynamic one.
    const bool is_in_initializer = reference.function == nullptr && reference.initializes_global;
    if (is_in_initializer && outcome.is_accessed_after_start) {
      host.stays_open = true;
      return;
    }
    const Use::Kind kind = outcome.outlives                             ? Use::Kind::host_keep
                           : outcome.is_written || outcome.spans_launch ? Use::Kind::host_write
                                                                        : Use::Kind::host_read;
    const bool can_wrap =
        !reference.must_be_constant && !index_.obstacle_to_call(reference) &&
        !index_.uncaptured_values.contains(reference.expression) &&
        (reference.function == nullptr || !reference.function->isConstexprSpecified());
    std::optional<Use> use = can_wrap ? edit_at(reference, kind, unit_) : std::nullopt;
    host.stays_open |= !use;
    if (!use) return;
    use->may_write = outcome.is_written;
    view_.uses.push_back(std::move(*use));
  }

  /// Where Clang gave up on a statement, its tokens are all that is left of a use.
  void note_lost_uses() {
    llvm::DenseSet<clang::SourceLocation> known;
    for (const ObjectIndex::Reference& each : index_.references) {
      // The lost statement may use the alias.
      if (!each.initializes_alias) known.insert(each.expression->getExprLoc());
    }
    llvm::StringMap<Object*> by_identifier;
    for (Object& object : view_.objects) by_identifier[object.identifier] = &object;
    for (const clang::SourceRange body : index_.bodies) {
      if (!unit_.errors.has_error_within(body)) continue;
      const std::optional<Tokens::Index> first = unit_.tokens.find(body.getBegin());
      const std::optional<Tokens::Index> last = unit_.tokens.find(body.getEnd());
      for (Tokens::Index i = first.value_or(0); first && last && i < *last; ++i) {
        const clang::Token& token = unit_.tokens[i];
        if (token.isNot(clang::tok::identifier) || known.contains(token.getLocation())) continue;
        Object* object = by_identifier.lookup(token.getIdentifierInfo()->getName());
        if (object == nullptr) continue;
        object->host.stays_open = true;
        object->host.may_write = !object->is_const;
      }
    }
  }

  void note_unparsed_uses() {
    const llvm::StringSet<> names = unit_.tokens.unparsed_names();
    for (Object& object : view_.objects) {
      if (!names.contains(object.identifier) || (!object.host.first && !object.unmarked)) continue;
      object.host.stays_open = true;
      object.host.may_write = !object.is_const;
    }
  }

  Object* find(const clang::VarDecl* variable) const {
    return variable != nullptr && !variable->isTemplated()
               ? objects_.lookup(key_of(*variable, unit_))
               : nullptr;
  }

 private:
  bool is_returned_to_other_files(const ObjectIndex::Reference& reference,
                                  const Object& object) const {
    const bool is_shared = !object.has_internal_linkage && !object.unmarked &&
                           (object.is_inline || unit_.passes.is_relocatable);
    return is_shared && returned_.contains(reference.expression) && reference.function != nullptr &&
           reference.function->isUsed() && may_be_merged(*reference.function, unit_);
  }

  void note_for_object(const Region& region, const Touches& touches, Run run,
                       Object& object) const {
    HostAccess& host = object.host;
    const bool can_change = region.depth != 0 || is_writable(*region.root().variable);
    host.may_write |= can_change && (touches.has(Touch::write) || touches.has(Touch::unseen));
    if (run == Run::perhaps) {
      host.is_perhaps_used = true;
      return;
    }
    for (const Touch touch : {Touch::read, Touch::write}) {
      if (!touches.has(touch)) continue;
      if (!host.first) host.first = unit_.map.place_of(touches.where(touch));
      if (run == Run::before_main && !host.before_main)
        host.before_main = unit_.map.place_of(touches.where(touch));
      host.follows_pointers |= region.depth != 0;
    }
    host.is_seen_to_write |=
        can_change && region.depth == 0 && touches.has(Touch::write) && !touches.has(Touch::unseen);
    host.is_handed_out |= region.depth == 0 && touches.has(Touch::unseen);
    host.is_symbol |= touches.has(Touch::symbol);
    host.is_indirect_symbol |=
        touches.has(Touch::symbol) && !direct_symbols_.contains(region.root().use);
    host.is_moved_by_hand |= touches.has(Touch::moved_by_hand);
    host.may_hide_address |= touches.has(Touch::hides_pointer);
  }

  const ObjectIndex& index_;
  const Unit& unit_;
  View& view_;
  llvm::StringMap<Object*> objects_;
  llvm::DenseSet<const clang::Expr*> direct_symbols_;
  /// Where a name is more than a kernel's argument, if only in one instance of a template.
  llvm::DenseSet<clang::SourceLocation> used_in_place_;
  /// The uses whose address a function that the host runs may return.
  llvm::DenseSet<const clang::Expr*> returned_;
  /// By `Region::origin`.
  llvm::DenseMap<const void*, Outcome> outcomes_;
  /// The root regions, each with whether it is only what they own.
  llvm::DenseSet<std::pair<const Region*, int>> followed_after_start_;
};

}  // namespace

void find_host_access(const ObjectIndex& index, const ProgramFlow::Rest* rest, const Unit& unit,
                      View& view) {
  HostUses uses(index, unit, view);
  if (rest != nullptr) {
    uses.note_touches(rest->before_main, Run::before_main);
    uses.note_touches(rest->on_host, Run::later);
    uses.note_touches(rest->perhaps_on_host, Run::perhaps);
    for (const auto& [region, touches] : rest->at_exit) {
      if (Object* object = uses.find(object_of(*region, unit))) object->host.is_used_at_exit = true;
    }
    uses.note_kept_pointers(*rest);
    for (const clang::VarDecl* variable : rest->sharing_memory) {
      if (Object* object = uses.find(variable)) object->host.shares_memory = true;
    }
  }
  for (const ObjectIndex::Reference& reference : index.references) uses.note_reference(reference);
  if (!unit.errors.all().empty()) uses.note_lost_uses();
  uses.note_unparsed_uses();
}

}  // namespace cuctor
