#include "driver/workspace.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

#include "support/depfile.h"

namespace cuctor {

namespace {

std::string rename_all(std::string text, llvm::ArrayRef<PrefixMap> names) {
  for (const PrefixMap& name : llvm::reverse(names)) {
    llvm::SmallVector<llvm::StringRef> pieces;
    llvm::StringRef(text).split(pieces, name.from);
    text = llvm::join(pieces, name.to);
  }
  return text;
}

}  // namespace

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
  Placement placement{join_path(join_path(directory_, folder), name), Placement::Paths::in_place,
                      request_.prefix_maps};
  if (command_.is_under_base_directory(source)) {
    placement.paths = Placement::Paths::relative;
    placement.output = relative(placement.output, ".");
  }
  placement.way_back = way_back_from(placement.output);
  return placement;
}

/// Debuggers can follow an absolute path after the folder has gone, but it would keep a cache from
/// serving two checkouts. Either way, no path of the user's is likely to start the same.
std::string Workspace::way_back_from(llvm::StringRef output) const {
  if (!command_.has_launcher()) return join_path(resolve("."), "./");
  return std::filesystem::path(resolve("."))
             .lexically_relative(resolve(path::parent_path(output)))
             .string() +
         "/";
}

llvm::Error Workspace::write(const std::string& source, Rewrite& rewrite, CommandChanges& changes) {
  Output& output = rewrite.output;
  if (!output.forced_includes.empty() && request_.sources.size() > 1) {
    return input_error("each source needs its own copy of the forced include " +
                           quote(output.forced_includes.begin()->first),
                       "compile one source at a time");
  }
  const std::string& copy = output.files.front().path;
  changes.paths[source] = copy;
  changes.paths.merge(output.forced_includes);
  if (!output.configuration.empty()) changes.configurations[source] = output.configuration;
  const std::string way_back = way_back_from(copy);
  changes.names.push_back(
      {copy, command_.is_under_base_directory(source) ? relative(source, ".") : source});
  changes.names.push_back({join_path(path::parent_path(copy), way_back), ""});
  if (path::is_relative(way_back))
    changes.names.push_back({header_directory_of(copy) + "/../" + way_back, ""});

  if (!keep_) discard();
  command_.stamp(rewrite);
  for (const File& file : output.files) {
    if (auto error = make_directories(path::parent_path(file.path).str())) return error;
  }
  return write_files(output.files);
}

llvm::Expected<Outcome> Workspace::compile(llvm::MutableArrayRef<Rewrite> rewrites,
                                           const std::string& tool) {
  CommandChanges changes;
  changes.only_builds = true;
  changes.fails_on_host_use =
      llvm::any_of(rewrites, [](const Rewrite& each) { return !each.findings; });
  for (auto [source, rewrite] : llvm::zip_equal(request_.sources, rewrites)) {
    if (rewrite.plan.changes_nothing()) continue;
    if (auto error = write(source, rewrite, changes)) return error;
  }
  if (changes.paths.empty()) return command_.compile(changes, directory_);

  Outcome outcome;
  llvm::Error errors = llvm::Error::success();
  const auto note = [&](llvm::Error error) {
    errors = llvm::joinErrors(std::move(errors), std::move(error));
  };
  {
    // Also after a failure or a signal: make would stop at a depfile that names files which are
    // gone.
    const Cleanup repair([&] {
      for (const Rewrite& rewrite : rewrites) {
        if (!rewrite.plan.changes_nothing()) note(repair_depfile(rewrite, changes.names, tool));
      }
    });
    note(command_.compile(changes, directory_).moveInto(outcome));
  }
  if (errors) return errors;
  for (std::string* text : {&outcome.out, &outcome.err}) {
    *text = command_.toolchain().without_generated_code(rename_all(*text, changes.names));
  }
  return outcome;
}

void Workspace::discard() {
  if (!cleanup_) cleanup_.emplace(directory_);
}

llvm::Error Workspace::repair_depfile(const Rewrite& rewrite, llvm::ArrayRef<PrefixMap> names,
                                      const std::string& tool) const {
  const std::string& source = rewrite.findings->sources[main_source].path;
  const std::string depfile = command_.toolchain().depfile_for(source);
  if (!fs::is_regular_file(depfile)) return llvm::Error::success();
  auto text = read_file(depfile);
  if (!text) return text.takeError();
  Rule rule = parse_rule(*text);

  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> files;
  files.insert_range(rewrite.output.originals);
  const std::string generated = resolve(directory_);
  for (const std::string& file : rule.prerequisites) {
    if (!is_within(resolve(file), generated)) files.insert(map_prefix(file, names));
  }
  // Ninja would take the tool's absolute path for another file than the one it builds.
  files.insert(is_within(tool, resolve(".")) ? relative(tool, ".") : tool);
  rule.prerequisites = files.takeVector();
  return write_files(File{depfile, format_rule(rule, request_.has_phony_targets)});
}

}  // namespace cuctor
