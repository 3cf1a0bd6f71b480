#include "analysis/effects/call_graph.h"

#include <array>

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

template <class Fact>
void keep_first(Fact& fact, const Fact& candidate) {
  if (!fact) fact = candidate;
}

void keep_first(clang::SourceLocation& fact, clang::SourceLocation candidate) {
  if (fact.isInvalid()) fact = candidate;
}

}  // namespace

class Reach::Search {
 public:
  Search(Reach& reach, Functions& reached) : reach_(reach), unit_(reach.unit_), reached_(reached) {}

  /// Code is searched in this order, so each function counts by its most certain route.
  enum Route {
    /// It runs on whichever side builds the object.
    direct,
    /// A host-only function leads to it.
    through_host,
    /// A pointer or a virtual call may lead to it.
    possible,
  };

  void add(const Summary& summary, const FunctionDecl* function, Route route) {
    llvm::append_range(effects_.mentions, summary.mentions);
    effects_.reads_host_state |= summary.reads_host_state;
    loads_.insert_range(summary.loads);
    stores_.insert_range(summary.stores);
    for (const clang::Type* type : summary.upcasts)
      effects_.upcasts.insert(alias_class({type, 0}, unit_.ast));
    effects_.text_extent = std::max(effects_.text_extent, summary.text_extent);
    if (route != possible) add_facts(summary, function, route);

    for (const Summary::Call& call : summary.calls) follow(call, function, route);
    for (const clang::VarDecl* variable : summary.host_variables) {
      if (variable->getAnyInitializer(variable) != nullptr && !unit_.map.in_toolchain(*variable)) {
        queue(*variable, possible);
      }
    }
    if (function == nullptr || !unit_.map.in_toolchain(*function)) {
      for (const clang::Type* type : summary.indirect_calls) follow_pointer(type);
    }
  }

  void queue(const clang::Decl& code, Route route) {
    const auto* function = dyn_cast<FunctionDecl>(&code);
    if (function == nullptr) return pending_[route].push_back(&code);
    if (!function->isTemplated() && function->isDefined(function))
      pending_[route].push_back(function);
  }

  Effects finish(bool holds_pointers) {
    for (const Route route : {direct, through_host, possible}) {
      // The list grows as it is read, and its order decides which cause a message gives.
      for (size_t i = 0; i < pending_[route].size(); ++i) {
        const clang::Decl* code = pending_[route][i];
        if (!seen_.insert(code).second) continue;
        const auto* function = dyn_cast<FunctionDecl>(code);
        if (function != nullptr) reached_.insert(function);
        add(reach_.summary_of(*code), function, route);
      }
    }
    if (holds_pointers) keep_first(effects_.prefers_device, allocation_);
    conclude_addresses();
    if (!effects_.mentions.empty()) {
      for (const clang::Type* type : loads_)
        effects_.loads.insert(alias_class({type, 0}, unit_.ast));
      for (const clang::Type* type : stores_)
        effects_.stores.insert(alias_class({type, 0}, unit_.ast));
    }
    return std::move(effects_);
  }

 private:
  /// Library code differs between the sides by design, and is trusted to give the same results.
  bool is_users(const FunctionDecl* function) const {
    if (function == nullptr) return true;
    const Source::Origin origin = unit_.map.origin_of(function->getLocation());
    return origin == Source::Origin::user ||
           (origin == Source::Origin::library && !function->isTemplateInstantiation());
  }

  void add_facts(const Summary& summary, const FunctionDecl* function, Route route) {
    const bool in_toolchain = function != nullptr && unit_.map.in_toolchain(*function);
    if (route == direct && !in_toolchain) {
      keep_first(effects_.host_only, summary.host_only);
      keep_first(effects_.prefers_device, summary.function_static);
      keep_first(allocation_, summary.allocation);
    }
    if (route == direct || is_users(function))
      keep_first(effects_.device_only, summary.device_only);
    if (!in_toolchain && !effects_.hidden_pointer && summary.addresses.pointer_in_bytes.isValid()) {
      effects_.hidden_pointer = unit_.map.note_at(summary.addresses.pointer_in_bytes,
                                                  "a pointer is stored in its raw bytes here");
    }
    if (!is_users(function)) return;

    // Below a host-only function, code for both sides can only mean its host version.
    if (route == direct || side_of(*function, unit_) == Side::host) {
      effects_.fingerprint += summary.fingerprint;
    }
    keep_first(addresses_.made_a_number, summary.addresses.made_a_number);
    keep_first(addresses_.stored_elsewhere, summary.addresses.stored_elsewhere);
    keep_first(addresses_.passed_on, summary.addresses.passed_on);
    keep_first(addresses_.parameter_made_a_number, summary.addresses.parameter_made_a_number);
    keep_first(addresses_.parameter_stored_elsewhere, summary.addresses.parameter_stored_elsewhere);
  }

  void follow(const Summary::Call& call, const FunctionDecl* caller, Route route) {
    const FunctionDecl& callee = *call.callee;
    const Side side = side_of(callee, unit_);
    if (side == Side::kernel) {
      if (route == direct) keep_first(effects_.host_only, describe(call, caller, "a kernel"));
      return;
    }
    if (side == Side::host && route == direct) {
      if (!effects_.host_only) effects_.host_only = describe(call, caller, "host-only");
      route = through_host;
    }
    if (side == Side::device && !effects_.device_only &&
        (route == direct || (route == through_host && is_users(caller)))) {
      effects_.device_only = describe(call, caller, "device-only");
    }
    if (call.is_virtual) follow_overriders(cast<clang::CXXMethodDecl>(callee));
    // Only through a template can the toolchain lead back to the user's code.
    if (side == Side::inferred || !unit_.map.in_toolchain(callee) ||
        callee.isTemplateInstantiation()) {
      queue(callee, route);
    }
  }

  void follow_overriders(const clang::CXXMethodDecl& method) {
    const auto found = reach_.census_.overriders.find(method.getCanonicalDecl());
    if (found == reach_.census_.overriders.end()) return;
    for (const clang::CXXMethodDecl* overrider : found->second) {
      queue(*overrider, possible);
      follow_overriders(*overrider);
    }
  }

  void follow_pointer(const clang::Type* type) {
    if (!followed_pointers_.insert(type).second) return;
    const auto* wanted = type != nullptr ? type->getAs<clang::FunctionProtoType>() : nullptr;
    for (const FunctionDecl* target : reach_.census_.indirect_targets) {
      const bool fits = wanted == nullptr ||
                        (wanted->getNumParams() == target->getNumParams() &&
                         unit_.ast.hasSameType(wanted->getReturnType(), target->getReturnType()));
      if (fits && side_of(*target, unit_) != Side::kernel) queue(*target, possible);
    }
  }

  std::optional<Note> describe(const Summary::Call& call, const FunctionDecl* caller,
                               llvm::StringRef what) const {
    const std::string callee = quote(display_name(*call.callee));
    if (caller == nullptr || caller->isImplicit()) {
      const bool is_visible = !unit_.map.in_toolchain(*call.callee) || call.location.isInvalid();
      return unit_.map.note_at(is_visible ? call.callee->getLocation() : call.location,
                               callee + " is " + what);
    }
    return unit_.map.note_at(
        call.location, quote(display_name(*caller)) + " calls " + callee + ", which is " + what);
  }

  void conclude_addresses() {
    if (addresses_.passed_on.isValid()) {
      keep_first(addresses_.made_a_number, addresses_.parameter_made_a_number);
      keep_first(addresses_.stored_elsewhere, addresses_.parameter_stored_elsewhere);
    }
    if (addresses_.made_a_number.isValid()) {
      effects_.address_as_number =
          unit_.map.note_at(addresses_.made_a_number, "an object's address becomes a number here");
    }
    if (addresses_.stored_elsewhere.isValid()) {
      effects_.address_escapes =
          unit_.map.note_at(addresses_.stored_elsewhere, "its address is stored outside it here");
    }
  }

  Reach& reach_;
  const Unit& unit_;
  Functions& reached_;
  std::array<std::vector<const clang::Decl*>, 3> pending_;
  llvm::DenseSet<const clang::Decl*> seen_;
  llvm::DenseSet<const clang::Type*> followed_pointers_;

  Effects effects_;
  std::optional<Note> allocation_;
  AddressFacts addresses_;
  llvm::DenseSet<const clang::Type*> loads_;
  llvm::DenseSet<const clang::Type*> stores_;
};

Effects Reach::of(const Summary& root, bool holds_pointers) {
  Search search(*this, reached_);
  search.add(root, nullptr, Search::direct);
  return search.finish(holds_pointers);
}

Reach::Functions Reach::reached_from_host() {
  Functions reached;
  Search search(*this, reached);
  for (const clang::Decl* code : census_.host_code) search.queue(*code, Search::possible);
  search.finish(false);
  return reached;
}

Effects Reach::of_host_globals() {
  Functions reached;
  Search search(*this, reached);
  for (const clang::Decl* code : census_.host_code) {
    if (isa<clang::VarDecl>(code)) search.queue(*code, Search::possible);
  }
  return search.finish(false);
}

const Summary& Reach::summary_of(const clang::Decl& code) {
  std::unique_ptr<Summary>& summary = summaries_[&code];
  if (!summary) {
    const auto* function = dyn_cast<FunctionDecl>(&code);
    summary = std::make_unique<Summary>(
        function != nullptr ? summarize(*function, unit_)
                            : summarize(*cast<clang::VarDecl>(code).getInit(), unit_));
  }
  return *summary;
}

}  // namespace cuctor
