#include "driver/standalone.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>

#include "driver/listing.h"
#include "driver/rewrite.h"
#include "support/depfile.h"
#include "support/diff.h"
#include "toolchain/lookup/database.h"

namespace cuctor {
namespace {

namespace fs = llvm::sys::fs;

struct Job {
  std::string source;
  std::unique_ptr<Toolchain> toolchain;
  std::optional<Placement> placement;
  Rewrite result;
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

llvm::Expected<std::vector<Job>> list_jobs(const Options& options,
                                           const std::optional<Database>& database) {
  std::string compiler;
  if (!database) {
    if (auto error = find_compiler(options.compiler).moveInto(compiler)) return error;
  }
  std::vector<Job> jobs;
  for (const std::string& source : options.files) {
    auto toolchain = database ? database->toolchain_for(source, options.compiler_flags)
                              : make_toolchain(compiler, options.compiler_flags);
    if (!toolchain) return toolchain.takeError();
    Placement placement{options.output};
    if (!options.output_directory.empty()) {
      placement.output = join_path(options.output_directory, llvm::sys::path::filename(source));
    }
    // Mapped names would not do in `#line`, from which the compiler's depfile takes its files.
    if (map_prefix(source, (*toolchain)->request().prefix_maps) != source) {
      placement.paths = Placement::Paths::relative;
    }
    const bool only_lists = options.list && placement.output.empty();
    jobs.push_back(
        {source, std::move(*toolchain), only_lists ? std::nullopt : std::optional(placement)});
  }
  return jobs;
}

void run_jobs(std::vector<Job>& jobs, const Options& options, const Installation& installation) {
  Progress progress(jobs.size());
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.jobs));
  for (Job& job : jobs) {
    pool.async([&] {
      const RewriteSetup setup{*job.toolchain, options, installation};
      FirstTry first_try(job.source, *job.toolchain, installation);
      if (auto error = rewrite(first_try, job.placement, setup).moveInto(job.result)) {
        job.errors = to_failure(std::move(error)).diagnostics;
      }
      progress.finish(job.source);
    });
  }
  pool.wait();
}

/// Fails if an output would replace an input, by any name, or another output.
llvm::Error check_outputs(llvm::ArrayRef<File> outputs, llvm::ArrayRef<std::string> inputs) {
  std::map<fs::UniqueID, std::string> inputs_by_id;
  fs::UniqueID id;
  for (const std::string& input : inputs) {
    if (!fs::getUniqueID(input, id)) inputs_by_id.emplace(id, input);
  }
  std::set<std::string> targets;
  for (const File& output : outputs) {
    if (!fs::getUniqueID(output.path, id) && inputs_by_id.count(id) != 0) {
      return usage_error("the output " + quote(output.path) + " is the input " +
                         quote(inputs_by_id[id]) + ", which cuctor never changes");
    }
    if (!targets.insert(resolve(output.path)).second) {
      return usage_error("two outputs would be written to " + quote(output.path));
    }
  }
  return llvm::Error::success();
}

int compare_with_disk(llvm::ArrayRef<File> outputs) {
  int status = 0;
  for (const File& output : outputs) {
    auto stored = read_file(output.path);
    const bool is_missing = !stored;
    const std::string before = is_missing ? "" : *stored;
    if (is_missing) print(to_failure(stored.takeError()).diagnostics, llvm::errs());
    llvm::outs() << unified_diff(output.path, before, output.text);
    if (is_missing || before != output.text) status = 1;
  }
  return status;
}

llvm::Error write_outputs(llvm::ArrayRef<Job> jobs, llvm::ArrayRef<File> outputs,
                          const Options& options) {
  if (!options.output_directory.empty()) {
    if (auto error = make_directories(options.output_directory)) return error;
  }
  for (const Job& job : jobs) {
    const Output& output = job.result.output;
    // Where the output's own directory is missing, writing reports that.
    if (output.files.size() <= 1 ||
        !fs::exists(llvm::sys::path::parent_path(resolve(output.files[0].path)))) {
      continue;
    }
    if (auto error = make_directories(header_directory_of(output.files[0].path))) return error;
  }
  return write_files(outputs);
}

void print_messages(const Job& job) {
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
}

}  // namespace

llvm::Expected<int> run_standalone(const Options& options, const Installation& installation) {
  std::optional<Database> database;
  std::vector<std::string> inputs;
  if (!options.build_directory.empty()) {
    if (auto error = Database::load(options.build_directory).moveInto(database)) return error;
  }
  auto jobs = list_jobs(options, database);
  if (!jobs) return jobs.takeError();
  run_jobs(*jobs, options, installation);
  llvm::for_each(*jobs, print_messages);
  if (llvm::any_of(*jobs, [](const Job& job) { return !job.errors.empty(); })) return 1;

  std::vector<ListedFile> listed;
  std::vector<File> outputs;
  std::string rules;
  for (const Job& job : *jobs) {
    listed.push_back({job.source, &job.result.plan});
    if (!job.placement) continue;
    if (job.placement->output.empty()) {
      llvm::outs() << job.result.output.files.front().text;
      continue;
    }
    Rule rule{escape_for_make(job.placement->output), job.result.inputs()};
    llvm::append_range(rule.prerequisites, job.toolchain->request().options_files);
    if (database) rule.prerequisites.push_back(database->path());
    if (!options.depfile.empty()) {
      if (auto error = check_for_make(job.placement->output, rule.prerequisites)) return error;
      rules += format_rule(rule, /*phony=*/false);
    }
    llvm::append_range(inputs, rule.prerequisites);
    llvm::append_range(outputs, job.result.output.files);
  }
  if (options.list) print_listing(listed, *options.list, llvm::outs());
  if (options.check) return compare_with_disk(outputs);
  if (!options.depfile.empty()) outputs.push_back({options.depfile, rules});
  if (auto error = check_outputs(outputs, inputs)) return error;
  if (auto error = write_outputs(*jobs, outputs, options)) return error;
  return 0;
}

}  // namespace cuctor
