#include "driver/wrapper.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>

#include "driver/compiler_cache.h"
#include "driver/listing.h"
#include "driver/rewrite.h"
#include "driver/verdict.h"
#include "driver/workspace.h"

namespace cuctor {
namespace {

using Product = NvccCommand::Product;

/// What comes before nvcc is launchers. A compiler with another name follows the ones we know.
size_t count_launchers(llvm::ArrayRef<std::string> command) {
  const auto name_of = [&](size_t i) { return llvm::sys::path::filename(command[i]); };
  for (size_t i = 0; i < command.size(); ++i) {
    if (name_of(i) == "nvcc") return i;
  }
  size_t count = 0;
  while (count + 1 < command.size() && name_of(count).ends_with("ccache")) ++count;
  return count;
}

int replay(const Outcome& outcome) {
  llvm::outs() << outcome.out;
  llvm::errs() << outcome.err;
  return outcome.status;
}

llvm::Expected<Outcome> run_on_terminal(const Arguments& command) {
  auto status = run(command);
  if (!status) return status.takeError();
  return Outcome{*status};
}

class Wrapper {
 public:
  Wrapper(const Options& options, const Installation& installation, Arguments launchers,
          NvccCommand command, Arguments arguments)
      : options_(options),
        installation_(installation),
        launchers_(std::move(launchers)),
        command_(std::move(command)),
        arguments_(std::move(arguments)),
        sources_(command_.cuda_sources()),
        workspace_(command_, options.keep, /*is_cached=*/!launchers_.empty()) {}

  llvm::Expected<int> run() {
    added_flags_ = installation_.compile_flags();
    if (command_.product() == Product::binary && command_.has_inputs()) {
      auto flags = installation_.link_flags();
      if (!flags) return flags.takeError();
      llvm::append_range(added_flags_, *flags);
    }
    if (sources_.empty() || command_.product() == Product::nothing_compiled) {
      return cuctor::run(full_command(arguments_));
    }
    auto cache = Cache::from_environment();
    if (!cache) return cache.takeError();
    const Verdict verdict(std::move(*cache), full_command(arguments_));
    if (auto error = depend_mode_.enter(launchers_, command_)) return error;
    // The flag that the mode must change may be in an options file.
    if (depend_mode_.is_on() && command_.has("-MMD")) arguments_ = command_.arguments();
    // The sources of an earlier run show that nvcc alone failed then. -run must not run twice.
    const bool may_try =
        !options_.shared && !options_.list && !command_.has("-run") && !workspace_.was_kept();

    std::vector<Rewrite> rewrites;
    if (may_try && verdict.was_refused()) {
      // After any change in what is found, nvcc judges again, as it does without the cache.
      if (!llvm::errorToBool(rewrite_sources(/*has_failed=*/true).moveInto(rewrites)) &&
          verdict.was_refused_for(rewrites)) {
        return compile(rewrites);
      }
      verdict.forget();
    }
    if (may_try) {
      if (auto error = capture(full_command(arguments_)).moveInto(first_try_)) return error;
      // Higher values are no signals: nvcc fails with 255, and sccache with 254.
      const bool was_killed = first_try_->status > 128 && first_try_->status <= 128 + SIGRTMAX;
      if (first_try_->status == 0 || was_killed) return replay(*first_try_);
    }
    if (auto error = rewrite_sources(may_try).moveInto(rewrites)) {
      return explain(to_failure(std::move(error)));
    }
    if (may_try) verdict.note_refusal(rewrites);
    return compile(rewrites);
  }

 private:
  Arguments full_command(const Arguments& arguments) const {
    Arguments command = launchers_;
    command.push_back(command_.nvcc());
    llvm::append_range(command, arguments);
    llvm::append_range(command, added_flags_);
    return depend_mode_.with_depfile(std::move(command));
  }

  /// `has_failed` says that nvcc refuses the command as it is.
  llvm::Expected<std::vector<Rewrite>> rewrite_sources(bool has_failed) {
    std::vector<Rewrite> rewrites;
    for (const std::string& source : sources_) {
      auto result = rewrite_source(source, has_failed);
      if (!result) return result.takeError();
      rewrites.push_back(std::move(*result));
    }
    return rewrites;
  }

  /// Whatever object nvcc still refuses is rewritten too, whatever the analysis thinks of it.
  llvm::Expected<int> compile(std::vector<Rewrite>& rewrites) {
    // The program that -run starts must have the terminal, so nvcc's messages cannot be read.
    const bool runs = command_.has("-run");
    if (runs) report(rewrites);
    Outcome outcome;
    while (true) {
      if (auto error = compile_once(rewrites, runs).moveInto(outcome)) return error;
      if (outcome.status == 0 || !refusals_.read(outcome.out + outcome.err)) break;
      if (auto error = rewrite_sources(/*has_failed=*/true).moveInto(rewrites)) return error;
    }
    if (llvm::all_of(rewrites, [](const Rewrite& each) { return each.plan.changes_nothing(); })) {
      workspace_.discard();
    }
    if (!runs) report(rewrites);
    return replay(outcome);
  }

  void report(llvm::ArrayRef<Rewrite> rewrites) const {
    for (const Rewrite& result : rewrites) print(result.plan.warnings, llvm::errs());
    if (options_.list) {
      std::vector<ListedFile> listed;
      for (const auto& [source, result] : llvm::zip_equal(sources_, rewrites)) {
        listed.push_back({source, &result.plan});
      }
      print_listing(listed, *options_.list, llvm::outs());
      llvm::outs().flush();
    }
  }

  llvm::Expected<Outcome> compile_once(std::vector<Rewrite>& rewrites, bool on_terminal) {
    std::map<std::string, std::string> replacements;
    for (auto [source, result] : llvm::zip_equal(sources_, rewrites)) {
      if (result.plan.changes_nothing()) continue;
      if (!result.output.forced_includes.empty() && sources_.size() > 1) {
        return input_error("each source needs its own copy of the forced include " +
                               quote(result.output.forced_includes.begin()->first),
                           "compile one source at a time");
      }
      if (!launchers_.empty())
        result.output.files.front().text += cache_stamp(result.findings->sources);
      if (auto error = workspace_.write(result.output)) return error;
      replacements[source] = result.output.files.front().path;
      replacements.merge(result.output.forced_includes);
    }
    if (replacements.empty() && first_try_) return *first_try_;

    const Arguments words =
        full_command(replacements.empty() ? arguments_ : command_.arguments(replacements));
    auto outcome = on_terminal ? run_on_terminal(words) : capture(words);
    if (!outcome) return outcome;
    // Also after a failure: make would stop at a depfile that names files which are gone.
    for (const auto& [source, result] : llvm::zip_equal(sources_, rewrites)) {
      if (result.plan.changes_nothing()) continue;
      if (auto error = workspace_.repair_depfile(result, installation_.executable())) return error;
    }
    return outcome;
  }

  llvm::Expected<Rewrite> rewrite_source(const std::string& source, bool has_failed) {
    // A source may be analyzed twice, and must keep its place.
    std::string& output = outputs_[source];
    if (output.empty()) {
      if (auto error = workspace_.path_for(source).moveInto(output)) return error;
    }
    Placement placement{output, Placement::Paths::in_place};
    if (has_prefix_map(command_, source) || is_under_base_directory(launchers_, source)) {
      placement.paths = Placement::Paths::relative;
    }
    const bool is_refused =
        has_failed && sources_.size() == 1 && command_.product() != Product::binary;
    return rewrite(source, command_, placement, options_, installation_, is_refused, refusals_);
  }

  /// Where the fault has nothing to do with device objects, nvcc's own report is the one to give.
  llvm::Expected<int> explain(Failure failure) {
    if (first_try_) {
      const std::string report = first_try_->out + first_try_->err;
      const bool concerns_objects = llvm::StringRef(report).contains("dynamic initialization");
      if (failure.kind == Failure::Kind::syntax && !concerns_objects) return replay(*first_try_);
      if (failure.kind == Failure::Kind::input && !concerns_objects) {
        replay(*first_try_);
        if (!llvm::StringRef(report).contains("fatal")) print(failure.diagnostics, llvm::errs());
        return first_try_->status;
      }
    }
    return llvm::make_error<Failure>(std::move(failure));
  }

  const Options& options_;
  const Installation& installation_;
  Arguments launchers_;
  NvccCommand command_;
  /// As the user gave them, with any options files unexpanded.
  Arguments arguments_;
  Arguments added_flags_;
  std::vector<std::string> sources_;
  Workspace workspace_;
  DependMode depend_mode_;
  std::map<std::string, std::string> outputs_;
  std::optional<Outcome> first_try_;
  Refusals refusals_;
};

}  // namespace

llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation) {
  const llvm::ArrayRef<std::string> command = options.command;
  const size_t launchers = count_launchers(command);
  auto nvcc = find_nvcc(command[launchers]);
  if (!nvcc) return nvcc.takeError();
  const llvm::ArrayRef<std::string> arguments = command.drop_front(launchers + 1);
  return Wrapper(options, installation, command.take_front(launchers),
                 NvccCommand(*nvcc, arguments), arguments)
      .run();
}

}  // namespace cuctor
