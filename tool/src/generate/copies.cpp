#include "generate/copies.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace cuctor {
namespace {

namespace path = llvm::sys::path;

constexpr llvm::StringRef byte_order_mark = "\xEF\xBB\xBF";

/// A header's name has no escapes, so its delimiters must be ones that it does not contain.
std::string header_name(const std::string& relative_path, const std::string& target) {
  if (!llvm::StringRef(relative_path).contains('"')) return '"' + relative_path + '"';
  return '<' + join_path(resolve(path::parent_path(target)), path::filename(target)) + '>';
}

std::string name_in(const Placement& placement, const std::string& file) {
  if (!placement.root.empty()) return name_from(placement.root, file);
  const bool is_moved = placement.paths == Placement::Paths::relative && path::is_absolute(file);
  return is_moved ? relative(file, ".") : file;
}

}  // namespace

std::string string_literal(llvm::StringRef text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool starts_trigraph = c == '?' && literal.back() == '?';
    if (c == '"' || c == '\\' || starts_trigraph) literal += '\\';
    literal += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string(1, c);
  }
  return literal + '"';
}

std::string header_directory_of(const std::string& output) { return output + ".headers"; }

std::string Copies::path_literal(const std::string& file) const {
  return string_literal(map_prefix(name_in(placement_, file), placement_.prefix_maps));
}

llvm::Error Copies::choose_paths(std::set<SourceId> copied) {
  copied.insert(main_source);
  for (size_t before = 0; before != copied.size();) {
    before = copied.size();
    for (SourceId id = sources_.size(); id-- != 0;) {
      for (const auto& [offset, include] : sources_[id].includes) {
        if (include.target && copied.count(*include.target) != 0) copied.insert(id);
      }
    }
  }
  llvm::StringSet<> names;
  for (const SourceId id : copied) {
    const Source& source = sources_[id];
    if (id == main_source) {
      paths_[id] = placement_.output.empty() ? source.path : placement_.output;
      continue;
    }
    if (source.origin == Source::Origin::toolchain) {
      return input_error("the toolkit's header " + quote(source.path) +
                             " includes a header that must be rewritten",
                         "move its device objects to a header that your own files include");
    }
    if (placement_.output.empty()) {
      return input_error("the header " + quote(source.path) +
                             " must be rewritten too, which standard output has no room for",
                         "give -o or --out-dir, and its copy goes beside the output");
    }
    // No copy has a header's own name, or it could be found in place of another of that name.
    std::string name;
    for (unsigned count = 1; name.empty() || !names.insert(name).second; ++count) {
      name = llvm::formatv("{0}.cuctor{1}{2}", path::stem(source.path),
                           count == 1 ? "" : std::to_string(count), path::extension(source.path));
    }
    paths_[id] = join_path(header_directory_of(placement_.output), name);
  }
  return llvm::Error::success();
}

/// The file that a copy of `source` must name, if the directive would no longer find the right one.
std::optional<std::string> Copies::new_target(const Source& source, const Include& include) const {
  if (include.target) {
    if (const auto copy = paths_.find(*include.target); copy != paths_.end()) return copy->second;
    if (include.next_keyword) return sources_[*include.target].path;
  }
  if (!include.is_quoted || path::is_absolute(include.name)) return std::nullopt;
  std::string beside = join_path(path::parent_path(source.path), include.name);
  if (!llvm::sys::fs::is_regular_file(beside)) return std::nullopt;
  return beside;
}

llvm::Error Copies::redirect_includes(std::set<SourceId> edited, Editor& editor) {
  if (auto error = choose_paths(std::move(edited))) return error;
  for (const auto& [id, copy] : paths_) {
    const Source& source = sources_[id];
    const llvm::StringRef directory = path::parent_path(copy);
    const bool has_moved = resolve(directory) != resolve(path::parent_path(source.path));
    for (const auto& [offset, include] : source.includes) {
      const std::optional<std::string> target = new_target(source, include);
      if (!target) continue;
      const bool is_copy = include.target && paths_.count(*include.target) != 0;
      if (!is_copy && !has_moved && !include.next_keyword) continue;
      const bool keeps_path =
          !is_copy && placement_.paths == Placement::Paths::in_place && path::is_absolute(*target);
      std::string way = keeps_path ? *target : relative(*target, directory);
      if (!placement_.root.empty()) way = name_from(directory, *target);
      if (!is_copy && !keeps_path && !placement_.way_back.empty()) {
        way = join_path(id == main_source ? "" : "..", placement_.way_back) +
              (path::is_absolute(*target) ? relative(*target, ".") : *target);
      }
      const std::string name = header_name(way, *target);
      if (name.find_first_of(name[0] == '<' ? ">\r\n" : "\r\n") < name.size() - 1) {
        return input_error("no '#include' can spell the path of " + quote(*target),
                           "take the line break, or else the '\"' or the '>', out of that path");
      }
      editor.replace({{id, include.next_keyword.value_or(offset)}, {id, include.end}},
                     (include.next_keyword ? "include " : "") + name);
    }
  }
  return llvm::Error::success();
}

std::string Copies::prologue_of(SourceId id, const std::string& code) const {
  const Source& source = sources_[id];
  // The compiler applies its prefix maps to `#line` itself, and its messages name the real file.
  const std::string name = string_literal(name_in(placement_, source.path));
  std::string prologue =
      "// Generated by cuctor from " + name + ". Edit that file, not this one.\n";
  const auto is_forced = [&](const auto& copy) { return !sources_[copy.first].forced_as.empty(); };
  if (id == main_source || !source.forced_as.empty()) {
    // Whichever of these files comes first has it.
    const std::string once = "#define CUCTOR_GENERATED 3\n" + code;
    prologue +=
        llvm::any_of(paths_, is_forced) ? "#ifndef CUCTOR_GENERATED\n" + once + "#endif\n" : once;
  }
  if (source.origin == Source::Origin::system) prologue += "#pragma GCC system_header\n";
  return prologue + "#line 1 " + name + "\n";
}

Output Copies::finish(Editor& editor, const std::string& prologue,
                      const std::string& epilogue) const {
  Output output;
  for (const auto& [id, copy] : paths_) {
    const Source& source = sources_[id];
    const std::string edited = editor.finish(id);
    // A byte-order mark is only valid as the first thing in a file.
    llvm::StringRef body = edited;
    std::string text = body.consume_front(byte_order_mark) ? byte_order_mark.str() : "";
    text += with_line_ends_of(source.text, prologue_of(id, prologue));
    text += body;
    if (id == main_source && !epilogue.empty()) {
      // The blank line also ends a last line that a backslash would continue.
      text += with_line_ends_of(source.text, (body.ends_with("\n") ? "\n" : "\n\n") + epilogue);
    }
    output.files.push_back({id == main_source ? placement_.output : copy, std::move(text)});
    output.originals.push_back(source.path);
    if (!source.forced_as.empty()) output.forced_includes[source.forced_as] = copy;
  }
  return output;
}

}  // namespace cuctor
