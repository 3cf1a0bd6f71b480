#include "driver/wrapper.h"

#include <csignal>

#include "driver/listing.h"
#include "driver/rejection_cache.h"
#include "driver/workspace.h"

namespace cuctor {
namespace {

int replay(const Outcome& outcome) {
  llvm::outs() << outcome.out;
  llvm::errs() << outcome.err;
  return outcome.status;
}

class Wrapper {
 public:
  Wrapper(WrappedCommand& command, const Options& options, const Installation& installation)
      : command_(command),
        request_(command.toolchain().request()),
        setup_{command.toolchain(), options, installation},
        workspace_(command, options.keep) {}

  llvm::Expected<int> run() {
    auto cache = Cache::from_environment();
    if (!cache) return cache.takeError();
    const RejectionCache rejections(std::move(*cache), command_.words());
    if (auto error = command_.enter_depend_mode()) return error;
    // The sources of an earlier run show that the compiler alone failed then.
    const bool may_try = !setup_.options.shared && !setup_.options.list && !request_.runs_program &&
                         !workspace_.was_kept();

    if (may_try && rejections.has_entry()) {
      // After any change in what is found, the compiler judges again, as it does without the cache.
      if (!llvm::errorToBool(rewrite_sources(/*has_failed=*/true)) &&
          rejections.matches(rewrites_)) {
        return compile();
      }
      rejections.forget();
    }
    if (may_try) {
      if (auto error = capture(command_.words()).moveInto(first_try_)) return error;
      // Higher values are no signals: compilers fail with 255, and sccache with 254.
      const bool was_killed = first_try_->status > 128 && first_try_->status <= 128 + SIGRTMAX;
      if (first_try_->status == 0 || was_killed) return replay(*first_try_);
    }
    if (auto error = rewrite_sources(may_try)) return explain(to_failure(std::move(error)));
    if (may_try) rejections.store(rewrites_);
    return compile();
  }

 private:
  /// `has_failed` says that the compiler rejects the command as it is.
  llvm::Error rewrite_sources(bool has_failed) {
    setup_.is_rejected =
        has_failed && request_.sources.size() == 1 && request_.product != Product::binary;
    rewrites_.clear();
    for (const auto& [index, source] : llvm::enumerate(request_.sources)) {
      auto placement = workspace_.place(index);
      if (!placement) return placement.takeError();
      if (auto error = rewrite(source, *placement, setup_).moveInto(rewrites_.emplace_back()))
        return error;
    }
    return llvm::Error::success();
  }

  bool changes_nothing() const {
    return llvm::all_of(rewrites_, [](const Rewrite& each) { return each.plan.changes_nothing(); });
  }

  Report report_of(const Outcome& outcome) const {
    return setup_.toolchain.read_report(outcome.out + outcome.err);
  }

  /// Whatever object the compiler still refuses is rewritten too, whatever the analysis thinks.
  llvm::Expected<int> compile() {
    if (request_.runs_program) print_findings();
    Outcome outcome;
    while (true) {
      if (first_try_ && changes_nothing()) {
        outcome = *first_try_;
      } else if (auto error = workspace_.compile(rewrites_, setup_.installation.executable())
                                  .moveInto(outcome)) {
        return error;
      }
      if (outcome.status == 0 || !setup_.refusals.add(report_of(outcome).refused)) break;
      if (auto error = rewrite_sources(/*has_failed=*/true)) return error;
    }
    if (changes_nothing()) workspace_.discard();
    if (!request_.runs_program) print_findings();
    return replay(outcome);
  }

  void print_findings() const {
    std::vector<ListedFile> listed;
    for (const auto& [source, result] : llvm::zip_equal(request_.sources, rewrites_)) {
      print(result.plan.warnings, llvm::errs());
      listed.push_back({source, &result.plan});
    }
    if (const auto format = setup_.options.list) print_listing(listed, *format, llvm::outs());
    llvm::outs().flush();
  }

  /// Where the fault has nothing to do with device objects, the compiler's report is the one to
  /// give.
  llvm::Expected<int> explain(Failure failure) {
    const Report report = report_of(first_try_.value_or(Outcome()));
    if (!first_try_ || report.concerns_objects || failure.kind == Failure::Kind::refusal) {
      return llvm::make_error<Failure>(std::move(failure));
    }
    replay(*first_try_);
    if (failure.kind == Failure::Kind::input && !report.is_fatal) failure.log(llvm::errs());
    return first_try_->status;
  }

  WrappedCommand& command_;
  const Request& request_;
  RewriteSetup setup_;
  Workspace workspace_;
  std::optional<Outcome> first_try_;
  std::vector<Rewrite> rewrites_;
};

}  // namespace

llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation) {
  auto command = WrappedCommand::read(options.command, installation);
  if (!command) return command.takeError();
  const Request& request = command->toolchain().request();
  if (!request.sources.empty() && request.product != Product::nothing_compiled) {
    return Wrapper(*command, options, installation).run();
  }
  auto outcome = run(command->words());
  if (!outcome) return outcome.takeError();
  return outcome->status;
}

}  // namespace cuctor
