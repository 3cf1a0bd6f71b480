#include "driver/inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

#include "analysis/frontend/input_limits.h"

namespace cuctor {
namespace {

llvm::Error add_folder(const std::string& folder, const Options& options,
                       std::vector<Input>& inputs) {
  auto files = files_below(folder, options.output_directory);
  if (!files) return files.takeError();
  llvm::erase_if(*files, [](llvm::StringRef file) { return !file.ends_with(".cu"); });
  if (files->empty()) return input_error(quote(folder) + " is a directory with no .cu file");
  if (options.output_directory.empty() && (!options.list || !options.output.empty())) {
    return usage_error("the folder " + quote(folder) + " needs '--out-dir'");
  }
  for (const std::string& file : *files) {
    inputs.push_back({file, options.output_directory.empty()
                                ? ""
                                : join_path(options.output_directory, relative(file, folder))});
  }
  return llvm::Error::success();
}

/// As in LLVM's lit, `%S` is the folder of the fixture.
Arguments words_of_mark(llvm::StringRef text, const std::string& source) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(source);
  Arguments words;
  for (const std::string& word : split_words(text)) {
    words.push_back(llvm::join(llvm::to_vector(llvm::split(word, "%S")), resolve(folder)));
  }
  return words;
}

}  // namespace

llvm::Expected<std::vector<std::string>> files_below(const std::string& folder,
                                                     llvm::ArrayRef<std::string> skipped) {
  std::vector<std::string> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    if (llvm::sys::path::filename(path).starts_with(".")) continue;
    if (!llvm::sys::fs::is_directory(path)) {
      files.push_back(path);
    } else if (!llvm::sys::fs::is_symlink_file(path) &&
               llvm::none_of(skipped, [&](const std::string& other) {
                 return llvm::sys::fs::equivalent(path, other);
               })) {
      auto inner = files_below(path, skipped);
      if (!inner) return inner;
      llvm::append_range(files, *inner);
    }
  }
  if (error) return input_error("cannot read " + quote(folder) + ": " + error.message());
  llvm::sort(files);
  return files;
}

llvm::Expected<std::vector<Input>> list_inputs(const Options& options) {
  std::vector<Input> inputs;
  for (const std::string& path : options.files) {
    if (llvm::sys::fs::is_directory(path)) {
      if (auto error = add_folder(path, options, inputs)) return error;
    } else if (options.output_directory.empty()) {
      inputs.push_back({path, options.output});
    } else {
      inputs.push_back(
          {path, join_path(options.output_directory, llvm::sys::path::filename(path))});
    }
  }
  return inputs;
}

llvm::Error read_fixture_marks(const std::string& source, Options& options) {
  if (auto error = check_source(source)) return error;
  auto text = read_file(source);
  if (!text) return text.takeError();
  unsigned number = 0;
  for (llvm::StringRef line : llvm::split(*text, '\n')) {
    ++number;
    line.consume_front("\xEF\xBB\xBF");
    if (!line.consume_front("// cuctor-fixture:")) continue;
    if (auto error = apply_fixture_mark(words_of_mark(line.trim(), source), options)) {
      Diagnostic fault = to_failure(std::move(error)).diagnostics.front();
      fault.place = {source, number, 1};
      return llvm::make_error<Failure>(Failure::Kind::input, std::vector{fault});
    }
  }
  return llvm::Error::success();
}

Placement place(const Input& input, const Options& options) {
  Placement placement{input.output};
  // A build step's names must lead to the files, since the compiler's own depfile repeats them.
  const bool is_stored = !input.output.empty() && options.depfile.empty();
  switch (options.names.value_or(is_stored ? Names::portable : Names::given)) {
    case Names::portable:
      placement.root = common_folder(input.source, input.output);
      break;
    case Names::relative:
      placement.root = resolve(".");
      break;
    case Names::given:
      placement.paths = Placement::Paths::in_place;
      break;
  }
  return placement;
}

std::string shown_name(const Placement& placement, const std::string& file) {
  return placement.root.empty() ? file : name_from(placement.root, file);
}

}  // namespace cuctor
