#include "generate/generate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ErrorHandling.h>

#include "generate/copies.h"
#include "generate/writer.h"

namespace cuctor {
namespace {

/// A use or a declaration, and the text that its edit replaces.
struct Task {
  Span span;
  const Use* use = nullptr;
  const Declaration* declaration = nullptr;
};

/// A use in a macro's argument is edited there, which keeps the macro, unless another edit
/// replaces that invocation with its expansion.
std::vector<Task> list_tasks(const Plan& plan) {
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
  for (const Use* use : plan.uses) {
    const Position invocation = invocation_of(*use);
    const auto next = declared.upper_bound(invocation);
    const bool is_in_declaration = next != declared.begin() && invocation < std::prev(next)->second;
    if (!use->in_argument || is_in_declaration) opened.insert(invocation);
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
  // A macro may use its argument twice.
  tasks.erase(llvm::unique(tasks,
                           [](const Task& a, const Task& b) {
                             return a.use != nullptr && b.use != nullptr && a.span == b.span &&
                                    a.use->kind == b.use->kind;
                           }),
              tasks.end());
  return tasks;
}

std::string rewritten(const Use& use, const std::string& text) {
  switch (use.kind) {
    case Use::Kind::name:
      return text + ".object()";
    case Use::Kind::declared_type:
      return "cuctor::v1::Declared<" + text + ">";
    case Use::Kind::compared_address:
      return "cuctor::v1::opaque(" + text + ")";
    case Use::Kind::constant_call:
      return "static_cast<decltype(" + text + ")>(" + std::to_string(use.value) + ")";
    case Use::Kind::host_access:
    case Use::Kind::unpreservable:
      break;
  }
  llvm_unreachable("the plan lists only uses that need an edit");
}

}  // namespace

llvm::Expected<Output> generate(const Sources& sources, const Plan& plan,
                                const Placement& placement) {
  if (plan.changes_nothing()) return Output{{{placement.output, sources[main_source].text}}};

  const std::vector<Task> tasks = list_tasks(plan);
  std::set<SourceId> edited;
  for (const Task& task : tasks) {
    edited.insert(task.span.begin.source);
    if (task.declaration != nullptr && task.declaration->outside) {
      edited.insert(task.declaration->outside->source);
    }
  }
  Editor editor(sources);
  Copies copies(sources, placement);
  if (auto error = copies.redirect_includes(std::move(edited), editor)) return error;

  Writer writer(plan, copies, editor);
  for (const auto& [span, use, declaration] : tasks) {
    if (use != nullptr) {
      editor.replace(span, rewritten(*use, editor.text(span)));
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
  Output output = copies.finish(editor, writer.epilogue());
  output.baked = writer.baked_sites();
  return output;
}

}  // namespace cuctor
