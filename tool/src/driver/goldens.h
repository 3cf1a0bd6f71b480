// The outputs that are on disk: what differs from a run's results, and how to bring them in line.
#pragma once

#include <set>

#include "driver/inputs.h"

namespace cuctor {

/// The golden of a fixture that expects to be refused.
File refusal_golden(const Input& input, const Placement& placement,
                    llvm::ArrayRef<Diagnostic> refusal);

class Goldens {
 public:
  explicit Goldens(const Options& options) : options_(options) {}

  /// `is_copy` says that the one file is the source as it is, with no sign of cuctor in it.
  void add(const Input& input, llvm::ArrayRef<File> files, bool is_copy);
  /// For a source that gave no result. What is stored for it stays.
  void add_failed(const Input& input);

  /// Prints the differences and a summary, and returns the exit status.
  llvm::Expected<int> check();
  /// Writes all of the results and `others`, or none, and then removes what is left over. No file
  /// of `inputs` is touched.
  llvm::Error update(llvm::ArrayRef<File> others, llvm::ArrayRef<std::string> inputs);

 private:
  /// Sets `left_over_` to the files that cuctor wrote for these sources and would not write again.
  llvm::Error find_left_overs();
  llvm::Error search_output_directory(llvm::ArrayRef<std::string> folders);
  llvm::Error add_left_over_headers(const std::string& output);
  std::string origin_of(const std::string& path) const;
  std::string record_of(const File& copy) const;
  std::string record_path() const;

  const Options& options_;
  std::vector<Input> done_;
  std::vector<File> files_;
  /// The paths of `files_`, and of what a failed source would have.
  std::set<std::string> expected_;
  unsigned failures_ = 0;
  std::set<std::string> left_over_;
  /// The lines of the record of copies, as it is stored and as it should be.
  std::set<std::string> old_records_, new_records_;
  bool has_folders_ = false;
};

}  // namespace cuctor
