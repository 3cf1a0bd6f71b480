#include "driver/wrapper.h"

#include "cache/cache.h"
#include "driver/listing.h"
#include "driver/workspace.h"
#include "scan/scan.h"

namespace cuctor {
namespace {

int replay(const Outcome& outcome) {
  llvm::outs() << outcome.out;
  llvm::errs() << outcome.err;
  return outcome.status;
}

llvm::Expected<int> run_on_terminal(const Arguments& command) {
  auto outcome = run(command);
  if (!outcome) return outcome.takeError();
  return outcome->status;
}

/// Generated code asserts what cuctor assumes, such as a layout, with messages that start so.
llvm::Error find_failed_assertions(const Report& report) {
  std::vector<Diagnostic> failed;
  for (const Diagnostic& error : report.other_errors) {
    const size_t start = error.text.find(": cuctor: ");
    if (start == std::string::npos || !llvm::StringRef(error.text).starts_with("static")) continue;
    failed.push_back({error.severity, error.place, error.text.substr(start + 2)});
  }
  if (failed.empty()) return llvm::Error::success();
  return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(failed));
}

class Wrapper {
 public:
  Wrapper(const WrappedCommand& command, RewriteSetup setup, Cache cache)
      : request_(command.toolchain().request()),
        setup_(std::move(setup)),
        cache_(std::move(cache)),
        workspace_(command, setup_.options.keep),
        rewrites_(request_.sources.size()) {
    for (const std::string& source : request_.sources) {
      first_tries_.emplace_back(source, setup_.toolchain, setup_.installation);
    }
  }

  llvm::Expected<int> run() {
    // If this fails, the first rewrite says why.
    setup_.passes = llvm::expectedToOptional(setup_.toolchain.passes());
    for (const auto& [index, source] : llvm::enumerate(request_.sources)) {
      if (setup_.options.shared || setup_.options.list || may_need_rewrite(source))
        stale_.insert(index);
    }
    Outcome outcome;
    do {
      for (const size_t index : std::exchange(stale_, {})) {
        if (auto error = rewrite_source(index))
          return explain(to_failure(std::move(error)), first_tries_[index].outcome());
      }
      if (auto error = compile().moveInto(outcome)) return error;
      if (outcome.status == 0) break;
      if (auto error = learn_from(report_of(outcome))) return error;
    } while (!stale_.empty());
    return finish(outcome);
  }

 private:
  /// Of the entry which says that a source needed the analysis, though it has no device variable.
  static RecordWriter key_for(const std::string& source) {
    RecordWriter key;
    key.add("analyzed");
    key.add(resolve(source));
    return key;
  }

  /// Clang takes some uses of the host's variables in silence, and gets them wrong.
  bool may_need_rewrite(const std::string& source) const {
    return !setup_.passes || setup_.passes->rules == Passes::Rules::clang ||
           cache_.load(key_for(source)) || may_hold_device_variable(source, *setup_.passes);
  }

  llvm::Expected<Outcome> compile() {
    return workspace_.compile(rewrites_, setup_.installation.executable());
  }

  /// Marks the sources whose rewrites may come out otherwise, now that the command has failed.
  llvm::Error learn_from(const Report& report) {
    // Whatever object the compiler still refuses is rewritten too, whatever the analysis thinks.
    const bool has_new_refusal = setup_.refusals.add(report.refused);
    const bool calls_for_analysis = report.concerns_objects || report.concerns_host_use;
    for (const auto& [index, rewrite] : llvm::enumerate(rewrites_)) {
      if (rewrite.findings ? !has_new_refusal : !calls_for_analysis) continue;
      stale_.insert(index);
      if (!rewrite.findings) cache_.store(key_for(request_.sources[index]), llvm::StringRef());
    }
    if (!stale_.empty()) return llvm::Error::success();

    // The compiler has the last word, too, on a source that it was expected to refuse.
    for (const auto& [index, rewrite, first_try] : llvm::enumerate(rewrites_, first_tries_)) {
      if (rewrite.plan.changes_nothing() || first_try.outcome() || setup_.options.shared) continue;
      auto is_accepted = first_try.succeeds();
      if (!is_accepted) return is_accepted.takeError();
      if (*is_accepted) stale_.insert(index);
    }
    return stale_.empty() ? find_failed_assertions(report) : llvm::Error::success();
  }

  llvm::Error rewrite_source(size_t index) {
    auto placement = workspace_.place(index);
    if (!placement) return placement.takeError();
    return rewrite(first_tries_[index], *placement, setup_).moveInto(rewrites_[index]);
  }

  bool changes_nothing() const {
    return llvm::all_of(rewrites_, [](const Rewrite& each) { return each.plan.changes_nothing(); });
  }

  Report report_of(const Outcome& outcome) const {
    return setup_.toolchain.read_report(outcome.out + outcome.err);
  }

  llvm::Expected<int> finish(const Outcome& outcome) {
    if (changes_nothing()) workspace_.discard();
    std::vector<ListedFile> listed;
    for (const auto& [source, result] : llvm::zip_equal(request_.sources, rewrites_)) {
      print(result.plan.warnings, llvm::errs());
      listed.push_back({source, &result.plan});
    }
    if (const auto format = setup_.options.list) print_listing(listed, *format, llvm::outs());
    if (replay(outcome) != 0 || !request_.runs_program) return outcome.status;
    llvm::outs().flush();
    auto program = setup_.toolchain.run_program();
    if (!program) return program.takeError();
    return run_on_terminal(*program);
  }

  /// Where the fault has nothing to do with device objects, the compiler's report is the one to
  /// give.
  llvm::Expected<int> explain(Failure failure, const std::optional<Outcome>& first_try) const {
    const Report report = report_of(first_try.value_or(Outcome()));
    if (!first_try || first_try->status == 0 || report.concerns_objects ||
        failure.kind == Failure::Kind::refusal) {
      return llvm::make_error<Failure>(std::move(failure));
    }
    replay(*first_try);
    if (failure.kind == Failure::Kind::input && !report.is_fatal) failure.log(llvm::errs());
    return first_try->status;
  }

  const Request& request_;
  RewriteSetup setup_;
  Cache cache_;
  Workspace workspace_;
  /// One of each for each source.
  std::vector<FirstTry> first_tries_;
  std::vector<Rewrite> rewrites_;
  /// The sources that are to be analyzed before the compiler next runs.
  std::set<size_t> stale_;
};

}  // namespace

llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation) {
  auto command = WrappedCommand::read(options.command, installation);
  if (!command) return command.takeError();
  const Request& request = command->toolchain().request();
  if (!request.sources.empty() && request.product != Product::nothing_compiled) {
    auto cache = Cache::from_environment();
    if (!cache) return cache.takeError();
    if (auto error = command->enter_depend_mode()) return error;
    return Wrapper(*command, {command->toolchain(), options, installation, /*is_compiled=*/true},
                   *cache)
        .run();
  }
  return run_on_terminal(command->words());
}

}  // namespace cuctor
