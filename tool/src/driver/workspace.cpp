#include "driver/workspace.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <set>

#include "support/depfile.h"

namespace cuctor {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string in_output_directory(const NvccCommand& command, const std::string& name) {
  return join_path(command.last_value("-odir").value_or(""), name);
}

}  // namespace

Workspace::Workspace(const NvccCommand& command, bool keep, bool is_cached)
    : command_(command), keep_(keep) {
  const std::vector<std::string> sources = command.cuda_sources();
  std::string output = command.last_value("-o").value_or("");
  if (output.empty() && (keep || is_cached) && !sources.empty()) {
    output = in_output_directory(command, path::stem(sources.front()).str());
  }
  const bool is_a_file = !output.empty() && output != "-" && !is_within(output, "/dev");
  if (is_a_file && fs::can_write(path::parent_path(resolve(output))))
    directory_ = output + ".cuctor";
}

bool Workspace::was_kept() const { return keep_ && !directory_.empty() && fs::exists(directory_); }

llvm::Expected<std::string> Workspace::path_for(const std::string& source) {
  if (directory_.empty()) {
    auto scratch = ScratchDirectory::create();
    if (!scratch) return scratch.takeError();
    directory_ = cleanup_.emplace(std::move(*scratch)).path();
  }
  const llvm::StringRef name = path::filename(source);
  const unsigned count = ++name_counts_[name];
  return join_path(count == 1 ? directory_ : join_path(directory_, std::to_string(count)), name);
}

llvm::Error Workspace::write(const Output& output) {
  if (!keep_) discard();
  for (const File& file : output.files) {
    if (auto error = make_directories(path::parent_path(file.path).str())) return error;
  }
  return write_files(output.files);
}

void Workspace::discard() {
  if (!cleanup_) cleanup_.emplace(directory_);
}

std::string Workspace::depfile_for(llvm::StringRef source) const {
  if (!command_.has("-MD") && !command_.has("-MMD")) return "";
  if (const std::optional<std::string> named = command_.last_value("-MF")) return *named;
  const std::string fallback = in_output_directory(command_, path::filename(source).str());
  return std::filesystem::path(command_.last_value("-o").value_or(fallback))
      .replace_extension(".d");
}

llvm::Error Workspace::repair_depfile(const Rewrite& rewrite, const std::string& tool) const {
  const std::string& source = rewrite.findings->sources[main_source].path;
  const std::string depfile = depfile_for(source);
  if (!fs::is_regular_file(depfile)) return llvm::Error::success();
  auto text = read_file(depfile);
  if (!text) return text.takeError();
  Rule rule = parse_rule(*text);

  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> files;
  files.insert_range(rewrite.output.originals);
  const std::string generated = resolve(directory_);
  const std::string folder = path::filename(generated).str() + "/";
  for (const std::string& file : rule.prerequisites) {
    if (!llvm::StringRef(file).contains(folder)) {
      files.insert(file);
    } else if (!is_within(resolve(file), generated)) {
      files.insert(relative(file, "."));
    }
  }
  // Ninja would take the tool's absolute path for another file than the one it builds.
  files.insert(is_within(tool, resolve(".")) ? relative(tool, ".") : tool);
  rule.prerequisites = files.takeVector();
  return write_files(File{depfile, format_rule(rule, command_.has("-MP"))});
}

}  // namespace cuctor
