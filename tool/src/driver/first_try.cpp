#include "driver/first_try.h"

namespace cuctor {

std::string summary_of(const Plan& plan) {
  RecordWriter record;
  record.add(plan.changes_nothing());
  for (const Decision& decision : plan.decisions) {
    if (!decision.is_rewritten()) continue;
    record.add(decision.object->key);
    record.add(static_cast<uint64_t>(decision.strategy));
    record.add(decision.object->rejection.has_value());
  }
  return record.bytes();
}

Arguments FirstTry::command(const std::string& output) const {
  Arguments words =
      toolchain_.compile_alone(toolchain_.directory().empty() ? source_ : resolve(source_), output);
  llvm::append_range(words, installation_.compile_flags());
  return words;
}

llvm::Expected<bool> FirstTry::succeeds() {
  if (!outcome_) {
    auto scratch = ScratchDirectory::create();
    if (!scratch) return scratch.takeError();
    const Arguments words = command(join_path(scratch->path(), "output"));
    if (auto error = capture(words, toolchain_.directory()).moveInto(outcome_)) return error;
  }
  return outcome_->status == 0;
}

llvm::Expected<bool> FirstTry::succeeds(const Plan& plan, const Cache& cache) {
  RecordWriter key;
  key.add("rejection");
  key.add(resolve("."));
  key.add_all(command(""));
  const std::string summary = summary_of(plan);
  if (const auto entry = cache.load(key); entry && entry->parts.front() == summary) return false;

  llvm::Expected<bool> is_accepted = succeeds();
  if (!is_accepted) return is_accepted;
  // A mistake that is soon put right says nothing about the objects.
  const bool is_for_objects =
      toolchain_.read_report(outcome_->out + outcome_->err).concerns_objects;
  is_for_objects && !*is_accepted ? cache.store(key, llvm::StringRef(summary)) : cache.remove(key);
  return is_accepted;
}

}  // namespace cuctor
