#include "driver/standalone.h"

#include <llvm/Support/ThreadPool.h>

#include <mutex>

#include "driver/goldens.h"
#include "driver/listing.h"
#include "driver/rewrite.h"
#include "support/depfile.h"
#include "toolchain/lookup/database.h"

namespace cuctor {
namespace {

struct Job {
  Input input;
  std::unique_ptr<Toolchain> toolchain;
  Rewrite result;
  /// The golden of a refusal that the source expects. There is no result then.
  std::optional<File> refusal;
  /// Empty if all went well.
  std::vector<Diagnostic> errors;
};

/// A line on the terminal that counts the files done, and is erased at the end.
class Progress {
 public:
  explicit Progress(size_t total)
      : total_(total), is_shown_(total > 1 && llvm::errs().is_displayed()) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_shown_) llvm::errs() << erase_line;
  }

  void finish(llvm::StringRef source) {
    const std::lock_guard lock(mutex_);
    if (is_shown_) llvm::errs() << erase_line << '[' << ++done_ << '/' << total_ << "] " << source;
  }

 private:
  static constexpr const char* erase_line = "\r\033[K";

  std::mutex mutex_;
  size_t done_ = 0;
  size_t total_;
  bool is_shown_;
};

class Standalone {
 public:
  Standalone(const Options& options, const Installation& installation)
      : options_(options), installation_(installation), goldens_(options) {}

  llvm::Expected<int> run() {
    auto inputs = list_inputs(options_);
    if (!inputs) return inputs.takeError();
    for (const Input& input : *inputs) jobs_.push_back({input});
    if (auto error = options_.build_directory.empty()
                         ? find_compiler(options_.compiler).moveInto(compiler_)
                         : Database::load(options_.build_directory).moveInto(database_)) {
      return error;
    }
    run_jobs();

    llvm::for_each(jobs_, print_messages);
    const size_t failures = llvm::count_if(jobs_, [](const Job& j) { return !j.errors.empty(); });
    if (failures != 0 && !options_.check) {
      if (jobs_.size() > 1 && !options_.output_directory.empty()) {
        llvm::errs() << "cuctor: " << failures << " of " << jobs_.size()
                     << " sources failed, so nothing was written\n";
      }
      return 1;
    }
    for (const Job& job : jobs_) {
      if (auto error = collect(job)) return error;
    }
    if (options_.list) print_listing(listed_, *options_.list, llvm::outs());
    if (options_.check) return goldens_.check();
    std::vector<File> others;
    if (!options_.depfile.empty()) others.push_back({options_.depfile, rules_});
    if (auto error = goldens_.update(others, read_)) return error;
    return 0;
  }

 private:
  void run_jobs() {
    Progress progress(jobs_.size());
    llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options_.jobs));
    for (Job& job : jobs_) {
      pool.async([&] {
        if (auto error = run_job(job)) job.errors = to_failure(std::move(error)).diagnostics;
        progress.finish(job.input.source);
      });
    }
    pool.wait();
  }

  llvm::Error run_job(Job& job) const {
    const std::string& source = job.input.source;
    Options options = options_;
    if (!options.output_directory.empty()) {
      if (auto error = read_fixture_marks(source, options)) return error;
    }
    auto toolchain = database_ ? database_->toolchain_for(source, options.compiler_flags)
                               : make_toolchain(compiler_, options.compiler_flags);
    if (auto error = std::move(toolchain).moveInto(job.toolchain)) return error;

    std::optional<Placement> placement;
    if (!only_lists(job)) placement = place(job.input, options);
    FirstTry first_try(source, *job.toolchain, installation_);
    llvm::Error error = rewrite(first_try, placement, {*job.toolchain, options, installation_})
                            .moveInto(job.result);
    if (!options.expects_refusal) return error;
    if (!error) {
      return input_error(quote(source) + " expects a refusal, but is not refused",
                         "take 'refused' out of its 'cuctor-fixture' line");
    }
    Failure failure = to_failure(std::move(error));
    if (failure.kind != Failure::Kind::refusal)
      return llvm::make_error<Failure>(std::move(failure));
    job.refusal = refusal_golden(job.input, place(job.input, options), failure.diagnostics);
    return llvm::Error::success();
  }

  bool only_lists(const Job& job) const { return options_.list && job.input.output.empty(); }

  static void print_messages(const Job& job) {
    print(job.errors, llvm::errs());
    if (!job.errors.empty()) return;
    print(job.result.plan.warnings, llvm::errs());
    for (const auto& [original, copy] : job.result.output.forced_includes) {
      print(Diagnostic{Diagnostic::Severity::warning,
                       {},
                       "compile the output with '-include " + copy + "' in place of " +
                           quote(original)},
            llvm::errs());
    }
    if (const std::string& file = job.result.output.configuration; !file.empty()) {
      print(Diagnostic{Diagnostic::Severity::warning,
                       {},
                       "compile the output with " + quote("--config=" + file) +
                           ", as its kernels call the C++ library"},
            llvm::errs());
    }
  }

  llvm::Error collect(const Job& job) {
    if (!job.errors.empty()) {
      goldens_.add_failed(job.input);
      return llvm::Error::success();
    }
    if (job.refusal) {
      goldens_.add(job.input, *job.refusal, /*is_copy=*/false);
      return add_rule(job, job.refusal->path, {job.input.source});
    }
    listed_.push_back({job.input.source, &job.result.plan});
    if (job.input.output.empty()) {
      if (!only_lists(job)) llvm::outs() << job.result.output.files.front().text;
      return llvm::Error::success();
    }
    goldens_.add(job.input, job.result.output.files, job.result.output.originals.empty());
    return add_rule(job, job.input.output, job.result.inputs());
  }

  llvm::Error add_rule(const Job& job, const std::string& target, Arguments prerequisites) {
    llvm::append_range(prerequisites, job.toolchain->request().options_files);
    if (database_) prerequisites.push_back(database_->path());
    llvm::append_range(read_, prerequisites);
    if (options_.depfile.empty()) return llvm::Error::success();
    rules_ += format_rule({escape_for_make(target), prerequisites}, /*phony=*/false);
    return check_for_make(target, prerequisites);
  }

  const Options& options_;
  const Installation& installation_;
  /// Either names the compiler.
  std::string compiler_;
  std::optional<Database> database_;
  std::vector<Job> jobs_;

  Goldens goldens_;
  std::vector<ListedFile> listed_;
  std::vector<std::string> read_;
  std::string rules_;
};

}  // namespace

llvm::Expected<int> run_standalone(const Options& options, const Installation& installation) {
  return Standalone(options, installation).run();
}

}  // namespace cuctor
