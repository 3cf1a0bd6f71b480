#include "driver/workspace.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "support/depfile.h"

namespace cuctor {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Workspace::Workspace(const WrappedCommand& command, bool keep)
    : command_(command), request_(command.toolchain().request()), keep_(keep) {
  std::string output = request_.output;
  if (output.empty() && (keep || command.has_launcher())) {
    output = join_path(request_.output_directory, path::stem(request_.sources.front()));
  }
  const bool is_a_file = !output.empty() && output != "-" && !is_within(output, "/dev");
  if (is_a_file && fs::can_write(path::parent_path(resolve(output))))
    directory_ = output + ".cuctor";
}

bool Workspace::was_kept() const { return keep_ && !directory_.empty() && fs::exists(directory_); }

llvm::Expected<Placement> Workspace::place(size_t index) {
  if (directory_.empty()) {
    auto scratch = ScratchDirectory::create();
    if (!scratch) return scratch.takeError();
    directory_ = cleanup_.emplace(std::move(*scratch)).path();
  }
  const std::string& source = request_.sources[index];
  const llvm::StringRef name = path::filename(source);
  const size_t namesakes =
      llvm::count_if(llvm::ArrayRef(request_.sources).take_front(index),
                     [&](llvm::StringRef other) { return path::filename(other) == name; });
  const std::string folder = namesakes == 0 ? "" : std::to_string(namesakes + 1);
  return Placement{
      join_path(join_path(directory_, folder), name),
      command_.hides_folder_of(source) ? Placement::Paths::relative : Placement::Paths::in_place};
}

llvm::Expected<Outcome> Workspace::compile(llvm::MutableArrayRef<Rewrite> rewrites,
                                           const std::string& tool) {
  std::map<std::string, std::string> paths;
  for (auto [source, rewrite] : llvm::zip_equal(request_.sources, rewrites)) {
    if (rewrite.plan.changes_nothing()) continue;
    Output& output = rewrite.output;
    if (!output.forced_includes.empty() && rewrites.size() > 1) {
      return input_error("each source needs its own copy of the forced include " +
                             quote(output.forced_includes.begin()->first),
                         "compile one source at a time");
    }
    if (!keep_) discard();
    command_.stamp(rewrite);
    for (const File& file : output.files) {
      if (auto error = make_directories(path::parent_path(file.path).str())) return error;
    }
    if (auto error = write_files(output.files)) return error;
    paths[source] = output.files.front().path;
    paths.merge(output.forced_includes);
  }

  // A program that the command starts must have the terminal.
  auto outcome =
      request_.runs_program ? run(command_.words(paths)) : capture(command_.words(paths));
  if (!outcome) return outcome;
  // Also after a failure: make would stop at a depfile that names files which are gone.
  for (const Rewrite& rewrite : rewrites) {
    if (rewrite.plan.changes_nothing()) continue;
    if (auto error = repair_depfile(rewrite, tool)) return error;
  }
  return outcome;
}

void Workspace::discard() {
  if (!cleanup_) cleanup_.emplace(directory_);
}

llvm::Error Workspace::repair_depfile(const Rewrite& rewrite, const std::string& tool) const {
  const std::string& source = rewrite.findings->sources[main_source].path;
  const std::string depfile = command_.toolchain().depfile_for(source);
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
  return write_files(File{depfile, format_rule(rule, request_.has_phony_targets)});
}

}  // namespace cuctor
