#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include "support/diagnostic.h"

namespace cuctor {
namespace {

constexpr std::pair<llvm::StringRef, bool Options::*> switches[] = {
    {"--help", &Options::help},     {"-h", &Options::help},       {"--version", &Options::version},
    {"--cflags", &Options::cflags}, {"--libs", &Options::libs},   {"--bake", &Options::bake},
    {"--shared", &Options::shared}, {"--check", &Options::check}, {"--keep", &Options::keep}};

constexpr std::pair<llvm::StringRef, std::string Options::*> paths[] = {
    {"-o", &Options::output},
    {"--out-dir", &Options::output_directory},
    {"-p", &Options::build_directory},
    {"--depfile", &Options::depfile},
    {"--nvcc", &Options::nvcc}};

constexpr std::pair<llvm::StringRef, unsigned Options::*> numbers[] = {
    {"-j", &Options::jobs}, {"--jobs", &Options::jobs}, {"--bake-timeout", &Options::bake_seconds}};

template <class Table>
auto find_in(const Table& table, llvm::StringRef name) -> decltype(table[0].second) {
  const auto* found = llvm::find_if(table, [&](const auto& entry) { return entry.first == name; });
  return found == std::end(table) ? nullptr : found->second;
}

bool starts_command(llvm::StringRef word) {
  return llvm::is_contained({"nvcc", "ccache", "sccache"}, llvm::sys::path::filename(word));
}

llvm::Error unknown_option(llvm::StringRef word) {
  std::vector<llvm::StringRef> names = {"--list", "--color", "--wrap"};
  llvm::append_range(names, llvm::make_first_range(numbers));
  llvm::append_range(names, llvm::make_first_range(switches));
  llvm::append_range(names, llvm::make_first_range(paths));
  for (const llvm::StringRef name : names) {
    if (name.starts_with("--") && name != word && name.edit_distance(word) <= 2) {
      return usage_error("unknown option " + quote(word) + "; did you mean " + quote(name) + "?");
    }
  }
  return usage_error("unknown option " + quote(word) +
                     (word.starts_with("--") ? "" : "; flags for nvcc go after '--'"));
}

/// Reads the option at the front of `rest`, with its value.
llvm::Error read_option(llvm::ArrayRef<std::string>& rest, Options& options) {
  const llvm::StringRef word = rest.consume_front();
  auto [name, value] = word.split('=');
  if (word.starts_with("-j") && word.size() > 2)
    std::tie(name, value) = std::pair("-j", word.drop_front(2));
  const auto path = find_in(paths, name);
  const auto number = find_in(numbers, name);
  if (path != nullptr || number != nullptr) {
    if (name == word && !rest.empty()) value = rest.consume_front();
    if (value.empty()) return usage_error(quote(name) + " needs a value");
  }

  if (const auto flag = find_in(switches, word)) {
    options.*flag = true;
  } else if (path != nullptr) {
    if (!(options.*path).empty()) return usage_error(quote(name) + " is given twice");
    options.*path = value;
  } else if (number != nullptr) {
    if (value.getAsInteger(10, options.*number) || options.*number == 0) {
      return usage_error(quote(name) + " needs a positive number, not " + quote(value));
    }
  } else if (name == "--list") {
    if (name != word && value != "text" && value != "json") {
      return usage_error("'--list' takes 'text' or 'json', not " + quote(value));
    }
    options.list = value == "json" ? ListFormat::json : ListFormat::text;
  } else if (name == "--color") {
    if (name != word && !llvm::is_contained({"auto", "always", "never"}, value)) {
      return usage_error("'--color' takes 'auto', 'always' or 'never', not " + quote(value));
    }
    options.colour = value == "auto" ? std::nullopt : std::optional(value != "never");
  } else {
    return unknown_option(word);
  }
  return llvm::Error::success();
}

llvm::Error check_wrapper(const Options& options) {
  for (const auto& [name, path] : paths) {
    if (!(options.*path).empty()) {
      return usage_error(quote(name) + " does not go with an nvcc command");
    }
  }
  if (options.check) return usage_error("'--check' does not go with an nvcc command");
  return llvm::Error::success();
}

llvm::Error check_standalone(const Options& options) {
  const bool has_output = !options.output.empty() || !options.output_directory.empty();
  if (options.files.empty()) return usage_error("no input files");
  if (!options.output.empty() && !options.output_directory.empty()) {
    return usage_error("'-o' and '--out-dir' exclude each other");
  }
  if (options.files.size() > 1 && options.output_directory.empty() &&
      (has_output || !options.list)) {
    return usage_error("several input files need '--out-dir'");
  }
  if (options.check && !has_output) return usage_error("'--check' needs '-o' or '--out-dir'");
  if (!options.depfile.empty() && !has_output) {
    return usage_error("'--depfile' needs '-o' or '--out-dir'");
  }
  if (options.keep) return usage_error("'--keep' goes only with an nvcc command");
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Options> parse_options(llvm::ArrayRef<std::string> arguments) {
  Options options;
  while (!arguments.empty()) {
    const llvm::StringRef word = arguments.front();
    if (word == "--") {
      options.nvcc_flags = arguments.drop_front();
      break;
    }
    if (options.files.empty() && (word == "--wrap" || starts_command(word))) {
      options.command = arguments.drop_front(word == "--wrap" ? 1 : 0);
      if (options.command.empty()) return usage_error("'--wrap' needs a command");
      break;
    }
    if (!word.starts_with("-")) {
      options.files.push_back(arguments.consume_front());
    } else if (auto error = read_option(arguments, options)) {
      return error;
    }
  }
  if (options.output == "-") options.output.clear();
  if (options.is_query()) return options;
  if (auto error = options.command.empty() ? check_standalone(options) : check_wrapper(options)) {
    return error;
  }
  return options;
}

llvm::StringRef help_text() {
  return R"(cuctor lets CUDA __constant__ and __device__ objects have constructors.

Usage:
  cuctor [OPTIONS] FILE... [-o OUT | --out-dir DIR] [-p BUILD_DIR] [-- NVCC_FLAGS]
  cuctor [OPTIONS] [ccache|sccache] nvcc NVCC_ARGS...
  cuctor --cflags | --libs | --version | --help

Options:
  --list[=text|json]  Show each device object: place, size, strategy and reason
  --bake              Evaluate at build time what can be, and upload the rest
  --bake-timeout N    Give each baked object N seconds of processor time (default: 10)
  --shared            Also construct __shared__ objects, once per block
  --color[=WHEN]      Colour messages: auto, always or never

To rewrite files:
  -o OUT              Write to OUT, not standard output; headers go to OUT.headers/
  --out-dir DIR       Write each file to DIR, under its own name
  --check             Write nothing; print a diff and exit 1 if an output is out of date
  --depfile FILE      Write the files that were read, in Make syntax
  -p BUILD_DIR        Take each file's flags from BUILD_DIR/compile_commands.json
  --nvcc PATH         The compiler to ask (default: $CUDACXX, or nvcc on the PATH)
  -j, --jobs N        Work on N files at once (default: one for each core)

To wrap nvcc:
  --keep              Leave the generated sources in OUTPUT.cuctor/
  --wrap              What follows is the command, whatever its name

To build generated sources:
  --cflags            Print the flags that compile them
  --libs              Print the flags that link the runtime

Examples:
  cuctor nvcc -arch=sm_90 scene.cu -o scene
  cuctor scene.cu --list -- -Iinclude -std=c++20
  cuctor scene.cu -o out.cu && nvcc out.cu $(cuctor --cflags --libs) -o scene
  cuctor fixtures/*.cu --out-dir golden --check

Exit status: 0 done; 1 a fault in the input, or a --check difference; 2 wrong usage.
As a wrapper, nvcc's own once nvcc has run.
)";
}

}  // namespace cuctor
