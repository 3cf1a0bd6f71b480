#include "driver/options.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/Path.h>

#include "toolchain/lookup/lookup.h"

namespace cuctor {
namespace {

using namespace llvm::opt;

// NOLINTBEGIN: TableGen chooses these names.
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

enum Id : unsigned {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "options.inc"
#undef OPTION
};

constexpr OptTable::Info infos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "options.inc"
#undef OPTION
};
// NOLINTEND

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, infos) {}
};

template <class T>
using Members = std::map<unsigned, T Options::*>;

const Members<bool> switches = {{OPT_help, &Options::help},
                                {OPT_version, &Options::version},
                                {OPT_libs, &Options::libs},
                                {OPT_cflags, &Options::cflags},
                                {OPT_bake, &Options::bake},
                                {OPT_keep, &Options::keep},
                                {OPT_shared, &Options::shared},
                                {OPT_check, &Options::check},
                                {OPT_clangd, &Options::clangd},
                                {OPT_device_only, &Options::device_only},
                                {OPT_cmake_dir, &Options::cmake_directory}};
const std::map<llvm::StringRef, Names> name_styles = {
    {"portable", Names::portable}, {"given", Names::given}, {"relative", Names::relative}};
const Members<std::string> paths = {{OPT_output, &Options::output},
                                    {OPT_out_dir, &Options::output_directory},
                                    {OPT_build_dir, &Options::build_directory},
                                    {OPT_depfile, &Options::depfile},
                                    {OPT_compiler, &Options::compiler},
                                    {OPT_no_runtime, &Options::upload_function}};

llvm::Error unknown_option(llvm::StringRef word) {
  if (std::string nearest; Table().findNearest(word, nearest) <= 2) {
    return usage_error("unknown option " + quote(word) + "; did you mean " + quote(nearest) + "?");
  }
  return usage_error("unknown option " + quote(word) +
                     (word.starts_with("--") ? "" : "; flags for the compiler go after '--'"));
}

llvm::Error apply(const Arg& arg, Options& options) {
  const unsigned id = arg.getOption().getID();
  const std::string name = quote((arg.getAlias() ? *arg.getAlias() : arg).getSpelling().rtrim('='));
  const llvm::StringRef value = arg.getNumValues() == 0 ? "" : arg.getValue();
  if (switches.count(id) != 0) {
    options.*switches.at(id) = true;
  } else if (id == OPT_list_as) {
    if (value != "text" && value != "json") {
      return usage_error("'--list' takes 'text' or 'json', not " + quote(value));
    }
    options.list = value == "json" ? ListFormat::json : ListFormat::text;
  } else if (id == OPT_color_when) {
    if (!llvm::is_contained({"auto", "always", "never"}, value)) {
      return usage_error("'--color' takes 'auto', 'always' or 'never', not " + quote(value));
    }
    options.colour = value == "auto" ? std::nullopt : std::optional(value != "never");
  } else if (id == OPT_names) {
    if (name_styles.count(value) == 0) {
      return usage_error("'--names' takes 'portable', 'given' or 'relative', not " + quote(value));
    }
    options.names = name_styles.at(value);
  } else if (value.empty()) {
    return usage_error(name + " needs a value");
  } else if (id == OPT_jobs || id == OPT_bake_timeout) {
    unsigned& number = id == OPT_jobs ? options.jobs : options.bake_seconds;
    if (value.getAsInteger(10, number) || number == 0) {
      return usage_error(name + " needs a positive number, not " + quote(value));
    }
  } else if (paths.count(id) == 0) {
    return unknown_option(value);
  } else if (!std::exchange(options.*paths.at(id), value).empty()) {
    return usage_error(name + " is given twice");
  }
  return llvm::Error::success();
}

llvm::Error check_wrapper(const Options& options) {
  const auto excluded = [](unsigned id) {
    return usage_error(quote(Table().getOptionPrefixedName(id)) +
                       " does not go with a clang++ or nvcc command");
  };
  for (const auto& [id, path] : paths) {
    if (!(options.*path).empty()) return excluded(id);
  }
  if (options.check) return excluded(OPT_check);
  if (options.device_only) return excluded(OPT_device_only);
  if (options.names) return excluded(OPT_names);
  return llvm::Error::success();
}

/// An identifier, perhaps behind the names of namespaces.
bool is_function_name(llvm::StringRef name) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus20 = true;
  language.Bool = language.WChar = language.Char8 = language.CXXOperatorNames = true;
  const clang::IdentifierTable keywords(language);
  return name != "main" && llvm::all_of(llvm::split(name, "::"), [&](llvm::StringRef part) {
           const auto known = keywords.find(part);
           return clang::isValidAsciiIdentifier(part) &&
                  (known == keywords.end() ||
                   known->second->getTokenID() == clang::tok::identifier);
         });
}

llvm::Error check_form_of_output(const Options& options) {
  if (options.upload_function.empty()) return llvm::Error::success();
  if (options.device_only)
    return usage_error("'--no-runtime' and '--device-only' exclude each other");
  if (is_function_name(options.upload_function)) return llvm::Error::success();
  return usage_error(
      "'--no-runtime' needs a name for a function, as in 'upload' or "
      "'scene::upload', not " +
      quote(options.upload_function));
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
  if (options.keep) return usage_error("'--keep' goes only with a clang++ or nvcc command");
  return check_form_of_output(options);
}

}  // namespace

llvm::Expected<Options> parse_options(llvm::ArrayRef<std::string> arguments) {
  Options options;
  const Table table;
  const auto words = llvm::map_to_vector(arguments, [](const std::string& w) { return w.c_str(); });
  const InputArgList list(words.begin(), words.end());
  options.update_arguments = arguments;
  // One at a time, because what follows the compiler's name is not for cuctor.
  for (unsigned next = 0; next < words.size();) {
    const llvm::StringRef word = words[next];
    if (word == "--") {
      options.compiler_flags = arguments.drop_front(next + 1);
      break;
    }
    const bool is_launcher =
        llvm::is_contained({"ccache", "sccache"}, llvm::sys::path::filename(word));
    if (options.files.empty() && (word == "--wrap" || is_launcher || is_compiler(word))) {
      options.command = arguments.drop_front(word == "--wrap" ? next + 1 : next);
      if (options.command.empty()) return usage_error("'--wrap' needs a command");
      break;
    }
    const std::unique_ptr<Arg> arg = table.ParseOneArg(list, next);
    if (!arg) return usage_error(quote(word) + " needs a value");
    if (word == "--wrap") return usage_error("'--wrap' must come before any file");
    if (word == "--check") {
      Arguments& kept = options.update_arguments;
      kept.erase(kept.end() - static_cast<ptrdiff_t>(words.size() - next) - 1);
    }
    if (!word.starts_with("-")) {
      options.files.push_back(word.str());
    } else if (auto error = apply(*arg, options)) {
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

llvm::Error apply_fixture_mark(llvm::ArrayRef<std::string> words, Options& options) {
  const auto pointers = llvm::map_to_vector(words, [](const std::string& w) { return w.c_str(); });
  const InputArgList list(pointers.begin(), pointers.end());
  for (unsigned next = 0; next < words.size();) {
    const std::string& word = words[next];
    if (word == "--") {
      llvm::append_range(options.compiler_flags, words.drop_front(next + 1));
      break;
    }
    const std::unique_ptr<Arg> arg = Table().ParseOneArg(list, next);
    if (!arg) return usage_error(quote(word) + " needs a value");
    const unsigned id = arg->getOption().getID();
    if (id == OPT_no_runtime) options.upload_function.clear();
    if (word == "refused") {
      options.expects_refusal = true;
    } else if (!llvm::is_contained<Id>(
                   {OPT_bake, OPT_bake_timeout, OPT_shared, OPT_no_runtime, OPT_device_only}, id)) {
      return input_error(
          "a fixture cannot ask for " + quote(word),
          "it takes 'refused', '--bake', '--bake-timeout', '--shared', '--no-runtime', "
          "'--device-only', and the compiler's flags after '--'");
    } else if (auto error = apply(*arg, options)) {
      return error;
    }
  }
  return check_form_of_output(options);
}

void print_help(llvm::raw_ostream& out) {
  Table().printHelp(out, R"(
  cuctor [OPTIONS] FILE|FOLDER... [-o OUT | --out-dir DIR] [-p BUILD_DIR] [-- COMPILER_FLAGS]
  cuctor [OPTIONS] [ccache|sccache] nvcc|clang++ ARGS...
  cuctor --cflags | --libs | --cmake-dir | --clangd | --version | --help)",
                    "cuctor lets CUDA __constant__ and __device__ objects have constructors.");
  out << R"(
Examples:
  cuctor nvcc -arch=sm_90 scene.cu -o scene
  cuctor clang++ --cuda-gpu-arch=sm_90 -c scene.cu
  cuctor scene.cu --list -- -Iinclude -std=c++20
  cuctor scene.cu -o out.cu && nvcc out.cu $(cuctor --cflags --libs) -o scene
  cuctor fixtures --out-dir golden --check

Exit status: 0 done; 1 a fault in the input, or a --check difference; 2 wrong usage.
As a wrapper, the compiler's own once it has run.
)";
}

}  // namespace cuctor
