#include "driver/wrapper.h"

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
  Wrapper(const WrappedCommand& command, RewriteSetup setup)
      : request_(command.toolchain().request()),
        setup_(std::move(setup)),
        workspace_(command, setup_.options.keep),
        rewrites_(request_.sources.size()) {
    for (const std::string& source : request_.sources) {
      first_tries_.emplace_back(source, setup_.toolchain, setup_.installation);
    }
  }

  llvm::Expected<int> run() {
    // Flags that the compiler rejects are for the command itself to report.
    setup_.passes = llvm::expectedToOptional(setup_.toolchain.passes());
    bool reads_all = setup_.options.shared || setup_.options.list;
    std::optional<Outcome> outcome;
    while (true) {
      bool has_read_all = true;
      for (const auto& [index, source] : llvm::enumerate(request_.sources)) {
        if (!reads_all && !(setup_.passes && may_hold_device_variable(source, *setup_.passes))) {
          has_read_all = false;
        } else if (auto error = rewrite_source(index)) {
          return explain(to_failure(std::move(error)), first_tries_[index].outcome());
        }
      }
      if (outcome && changes_nothing()) break;
      if (auto error =
              workspace_.compile(rewrites_, setup_.installation.executable()).moveInto(outcome))
        return error;
      if (outcome->status == 0) break;

      const Report report = report_of(*outcome);
      if (auto error = find_failed_assertions(report)) return error;
      // Whatever object the compiler still refuses is rewritten too, whatever the analysis thinks.
      if (has_read_all ? !setup_.refusals.add(report.refused) : !report.concerns_objects) break;
      reads_all = true;
    }
    return finish(*outcome);
  }

 private:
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
  Workspace workspace_;
  /// One of each for each source.
  std::vector<FirstTry> first_tries_;
  std::vector<Rewrite> rewrites_;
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
    return Wrapper(*command, {command->toolchain(), options, installation, &*cache}).run();
  }
  return run_on_terminal(command->words());
}

}  // namespace cuctor
