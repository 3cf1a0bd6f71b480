#include "generate/generate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ErrorHandling.h>

#include "generate/code_lists.h"
#include "generate/copies.h"
#include "generate/layout_checks.h"
#include "generate/library_calls.h"
#include "generate/library_copies.h"
#include "generate/pasted_headers.h"
#include "generate/writer.h"

namespace cuctor {
namespace {

Insertions list_insertions(const Plan& plan, const LayoutChecks& layouts) {
  Insertions insertions = mark_for_both_sides(plan.library);
  std::set<Position> friends = layouts.friends();
  friends.merge(friends_for_calls(plan));
  for (const Position& place : friends)
    insertions[place] += " template <class> friend struct ::cuctor_friend; ";
  for (const Position& body : plan.guarded_kernels)
    insertions[body] += " ::cuctor_require_module_init();";
  for (const auto& [kind, parameter, body] : plan.allocators) {
    const bool is_release = kind == Allocator::Kind::release;
    const char* is_array = kind == Allocator::Kind::array ? ", true" : ", false";
    insertions[body.begin] += is_release ? "CUCTOR_DELETE_BODY(" + parameter + ") "
                                         : "CUCTOR_NEW_BODY(" + parameter + is_array + ") ";
    insertions[body.end] += is_release ? " CUCTOR_END_DELETE " : " CUCTOR_END_NEW ";
  }
  size_t number = 0;
  for (const auto& [position, functions] : plan.library.early)
    insertions[position] += early_redeclarations(functions, ++number);
  return insertions;
}

/// A use or a declaration, and the text that its edit replaces.
struct Task {
  Span span;
  const Use* use = nullptr;
  const Declaration* declaration = nullptr;
};

/// What goes in front of a use's text, and what follows it.
std::pair<std::string, std::string> wrapping_of(const Use& use) {
  switch (use.kind) {
    case Use::Kind::name:
      return {"", ".object()"};
    case Use::Kind::device_copy:
      return {use.replacement == "->"  ? "CUCTOR_DEVICE_MEMBER_AT("
              : use.replacement == "." ? "CUCTOR_DEVICE_MEMBER("
              : use.may_be_constant    ? "CUCTOR_DEVICE_CONSTANT("
                                       : "CUCTOR_DEVICE_COPY(",
              ")"};
    case Use::Kind::spaced_global:
      return {"", " [[gnu::aligned(" + std::to_string(use.value) + ")]]"};
    case Use::Kind::declared_type:
      return {"::cuctor::Declared<", ">"};
    case Use::Kind::compared_address:
      return {"::cuctor::opaque(", ")"};
    case Use::Kind::constant_call:
      return {"static_cast<decltype(", ")>(" + std::to_string(use.value) + ")"};
    case Use::Kind::kernel_argument:
      return {"::cuctor::on_device(", ")"};
    case Use::Kind::host_read:
      return {"::cuctor::read(", ")"};
    case Use::Kind::host_write:
      return {"::cuctor::write(", ")"};
    case Use::Kind::host_keep:
      return {"::cuctor::keep(", ")"};
    case Use::Kind::empty_braces:
      return {use.replacement, ""};
    case Use::Kind::listed_braces:
      return {"(", ")"};
    case Use::Kind::unpreservable:
      break;
  }
  llvm_unreachable("the plan lists only uses that need an edit");
}

std::string rewritten(const Use& use, std::string text, const Macros& macros) {
  if (use.kind == Use::Kind::device_copy && !use.replacement.empty()) {
    const auto [object, member] = llvm::StringRef(text).rsplit(use.replacement);
    text = (member + ", " + object).str();
  }
  const auto [before, after] = wrapping_of(use);
  return macros.shield(before, use.span.begin.line) +
         (use.kind == Use::Kind::empty_braces ? "" : text) +
         macros.shield(after, use.span.end.line);
}

/// A use in a macro's argument is edited there, which keeps the macro, unless another edit
/// replaces that invocation with its expansion, or the edit needs directives.
std::vector<Task> list_tasks(const Plan& plan, const Insertions& insertions, const Macros& macros) {
  std::vector<Task> tasks;
  std::map<Position, Position> declared;
  for (const Declaration* declaration : plan.declarations) {
    tasks.push_back({declaration->whole, nullptr, declaration});
    const Position& begin = declaration->whole.begin;
    declared[{begin.source, begin.offset}] = declaration->whole.end;
  }
  const auto invocation_of = [](const Use& use) {
    return Position{use.span.begin.source, use.span.begin.offset};
  };
  std::set<Position> opened;
  for (const auto& [position, text] : insertions) {
    if (position.inner != 0) opened.insert({position.source, position.offset});
  }
  for (const Use* use : plan.uses) {
    const Position invocation = invocation_of(*use);
    const auto next = declared.upper_bound(invocation);
    const bool is_in_declaration = next != declared.begin() && invocation < std::prev(next)->second;
    const auto [before, after] = wrapping_of(*use);
    if (!use->in_argument || is_in_declaration || macros.may_disturb(before + after))
      opened.insert(invocation);
  }
  for (const Use* use : plan.uses) {
    const bool is_opened = opened.count(invocation_of(*use)) != 0;
    tasks.push_back({is_opened ? use->span : use->in_argument.value_or(use->span), use});
  }

  // Uses first, and inner ones before those around them. Declarations keep their order.
  llvm::stable_sort(tasks, [](const Task& a, const Task& b) {
    if (a.use == nullptr || b.use == nullptr) return a.use != nullptr && b.use == nullptr;
    return std::tie(a.span.end, b.span.begin, a.use->kind) <
           std::tie(b.span.end, a.span.begin, b.use->kind);
  });
  // A macro may use its argument twice, and a template's instances may use an object differently.
  // The last of those covers the others.
  std::reverse(tasks.begin(), tasks.end());
  tasks.erase(llvm::unique(tasks,
                           [](const Task& a, const Task& b) {
                             return a.use != nullptr && b.use != nullptr && a.span == b.span &&
                                    (a.use->kind == b.use->kind ||
                                     (a.use->is_host_access() && b.use->is_host_access()));
                           }),
              tasks.end());
  std::reverse(tasks.begin(), tasks.end());
  return tasks;
}

std::string includes_for(const Plan& plan) {
  std::string text = "#include <cuctor/generated.h>\n";
  if (!plan.allocators.empty()) text += "#include <cuctor/detail/allocator.h>\n";
  if (plan.library.needs_header()) text += "#include <cuctor/detail/library.h>\n";
  if (llvm::any_of(plan.decisions,
                   [](const Decision& each) { return each.object->unmarked.has_value(); }))
    text += "#include <cuctor/detail/unmarked.h>\n";
  return text;
}

}  // namespace

llvm::Expected<Output> generate(const Sources& sources, const Plan& plan,
                                const Placement& placement) {
  if (plan.changes_nothing()) return Output{{{placement.output, sources[main_source].text}}};

  const LayoutChecks layouts(plan);
  const Insertions insertions = list_insertions(plan, layouts);
  const Macros macros(sources);
  const std::vector<Task> tasks = list_tasks(plan, insertions, macros);
  std::set<SourceId> edited;
  const auto own_insertions = llvm::make_filter_range(insertions, [&](const auto& insertion) {
    return sources[insertion.first.source].origin != Source::Origin::toolchain;
  });
  for (const auto& [position, text] : own_insertions) edited.insert(position.source);
  for (const Task& task : tasks) {
    edited.insert(task.span.begin.source);
    if (task.declaration != nullptr && task.declaration->outside) {
      edited.insert(task.declaration->outside->source);
    }
  }
  Editor editor(sources);
  Copies copies(sources, placement);
  if (auto error = copies.redirect_includes(std::move(edited), editor)) return error;

  for (const auto& [position, text] : own_insertions) editor.insert(position, text);
  Writer writer(plan, copies, macros, editor);
  for (const auto& [span, use, declaration] : tasks) {
    if (use != nullptr) {
      editor.replace(span, rewritten(*use, editor.text(span), macros));
    } else {
      writer.rewrite(*declaration);
    }
    if (const std::optional<Reason> obstacle = editor.take_obstacle()) {
      const Object& object =
          use != nullptr ? writer.object_of(use->variable) : writer.object_of(*declaration);
      const Reason headline{Reason::cannot_rewrite, use != nullptr ? use->place : object.place,
                            object.name};
      return llvm::make_error<Failure>(
          Failure::Kind::refusal,
          std::vector{explain(Diagnostic::Severity::error, headline, *obstacle)});
    }
  }
  const std::string epilogue = writer.epilogue(layouts);
  const std::string prologue = macros.shield(writer.prologue());
  std::vector<llvm::StringRef> code = {prologue, epilogue};
  llvm::append_range(code, editor.replacements());
  if (plan.library.needs_header()) code.emplace_back("CUCTOR_DETAIL_LIBRARY");
  auto support =
      plan.has_runtime() ? includes_for(plan) : paste_headers(code, plan.runtime_headers);
  if (!support) return support.takeError();
  auto included = plan.has_runtime() ? read_all_headers(plan.runtime_headers) : std::string();
  if (!included) return included.takeError();
  Output output = copies.finish(
      editor, Macros::of_command_line(sources).shield_with(*support, *included) + prologue,
      epilogue);
  output.baked = writer.baked_sites();
  if (auto error =
          add_library_copies(sources, insertions, copies.signature_of(main_source), output))
    return error;
  return output;
}

}  // namespace cuctor
