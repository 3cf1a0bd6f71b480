#include "toolchain/host_compiler.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr llvm::StringRef path_flags[] = {"-I", "-isystem", "-iquote", "-idirafter"};
constexpr llvm::StringRef file_flags[] = {"-include", "-imacros"};
constexpr llvm::StringRef macro_flags[] = {"-D", "-U"};

/// These change a predefined macro or a layout, and mean the same to GCC and Clang.
// clang-format off
constexpr llvm::StringRef language_flags[] = {
    "-std=", "-O", "-pthread", "-fPIC", "-fpic", "-ffast-math",
    "-march=", "-mavx", "-msse", "-mssse3", "-mfma", "-mf16c", "-mbmi", "-mpopcnt", "-mno-avx",
    "-mno-sse", "-mms-bitfields", "-fsigned-char", "-funsigned-char", "-fshort-enums",
    "-fshort-wchar", "-fpack-struct", "-fno-exceptions", "-fno-rtti", "-fms-extensions",
    "-fchar8_t", "-fno-char8_t", "-faligned-new", "-fno-operator-names", "-ftemplate-depth=",
    "-fconstexpr-depth=", "-fno-signed-char", "-fno-unsigned-char", "-fno-short-enums",
    "-fno-short-wchar", "-fno-pack-struct", "-fexceptions", "-frtti", "-fno-fast-math",
    "-mlong-double-"};
// clang-format on

/// These decide the host compiler's default directories and macros.
constexpr llvm::StringRef setup_flags[] = {
    "--sysroot", "-isysroot", "--gcc-toolchain=", "--gcc-install-dir=",
    "--target=", "-stdlib=",  "-nostdinc",        "-std=",
    "-fopenmp",  "-B"};

constexpr llvm::StringRef identity_macros[] = {
    "__GNUC__",  "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__", "__GNUG__",
    "__clang__", "__clang_major__", "__clang_minor__",     "__clang_patchlevel__"};

bool starts_with_any(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return word.starts_with(prefix); });
}

bool clang_knows(const std::string& flag) {
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  return !clang::getDriverOptTable()
              .ParseArgs(flag.c_str(), missing_index, missing_count,
                         llvm::opt::Visibility(clang::options::ClangOption))
              .hasArg(clang::options::OPT_UNKNOWN);
}

/// With the preprocessor's flags taken out of `-Wp`, and one spelling for each.
Arguments in_short_forms(llvm::ArrayRef<std::string> command) {
  constexpr std::pair<llvm::StringRef, llvm::StringRef> synonyms[] = {{"--include-directory", "-I"},
                                                                      {"--define-macro", "-D"},
                                                                      {"--undefine-macro", "-U"},
                                                                      {"--include", "-include"},
                                                                      {"-cxx-isystem", "-isystem"}};
  Arguments words;
  for (llvm::StringRef word : command) {
    const auto [name, value] = word.split('=');
    const auto* synonym =
        llvm::find_if(synonyms, [name = name](const auto& each) { return each.first == name; });
    if (synonym != std::end(synonyms)) {
      words.push_back((synonym->second + value).str());
    } else if (word.consume_front("-Wp,")) {
      for (const llvm::StringRef part : llvm::split(word, ',')) words.push_back(part.str());
    } else {
      words.push_back(word.str());
    }
  }
  return words;
}

/// The year of the standard whose `__cplusplus` is `date`.
unsigned standard_of(llvm::StringRef date) {
  return date.empty()      ? 2017
         : date < "201100" ? 2003
         : date < "201200" ? 2011
         : date < "201500" ? 2014
         : date < "201704" ? 2017
         : date < "202100" ? 2020
                           : 2023;
}

/// A command that prints the compiler's macros, its target and its own directories.
Arguments query_like(const Arguments& preprocess) {
  // It lists the directories of $CPATH with its own, though their headers are the user's.
  Arguments command = {"env", "-u",  "CPATH", preprocess.front(), "-x", "c++",
                       "-E",  "-dM", "-v",    "/dev/null"};
  for (const auto& [before, word] : llvm::zip(preprocess, llvm::drop_begin(preprocess))) {
    if (starts_with_any(word, setup_flags) ||
        llvm::is_contained({"--sysroot", "-isysroot", "-B"}, before)) {
      command.push_back(word);
    }
  }
  return command;
}

}  // namespace

Arguments keep_parsing_flags(llvm::ArrayRef<std::string> command, const std::string& directory) {
  const Arguments words = in_short_forms(command);
  Arguments flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    const auto keep = [&](llvm::ArrayRef<llvm::StringRef> names, auto adjust) {
      for (const llvm::StringRef name : names) {
        if (!word.starts_with(name) || (word == name && i + 1 == words.size())) continue;
        const std::string value = word == name ? words[++i] : word.drop_front(name.size()).str();
        llvm::append_values(flags, name.str(), adjust(value));
      }
    };
    keep(macro_flags, [](const std::string& macro) { return macro; });
    keep(path_flags, [&](const std::string& path) { return join_path(directory, path); });
    keep(file_flags, [&](const std::string& file) {
      return llvm::sys::fs::exists(join_path(directory, file)) ? join_path(directory, file) : file;
    });
    if (starts_with_any(word, language_flags) && clang_knows(word.str()))
      flags.push_back(word.str());
  }
  return flags;
}

std::vector<PrefixMap> combine_maps(llvm::ArrayRef<PrefixMap> names,
                                    llvm::ArrayRef<PrefixMap> maps) {
  std::vector<PrefixMap> combined;
  for (const PrefixMap& name : names) {
    combined.push_back(name);
    for (const PrefixMap& map : maps) {
      if (llvm::StringRef rest = name.to; rest.consume_front(map.from)) {
        combined.push_back({name.from, map.to + rest.str(), map.use});
      } else if (rest = map.from; rest.consume_front(name.to) && !rest.starts_with("/")) {
        combined.push_back({name.from + rest.str(), map.to, map.use});
      }
    }
  }
  return combined;
}

bool is_cxx_library(llvm::StringRef directory) {
  // Each of the folders of libstdc++ and libc++ has one of these.
  return llvm::any_of(
      std::array{"cstddef", "bits/c++config.h", "backward_warning.h", "__config_site"},
      [&](const char* name) { return llvm::sys::fs::exists(join_path(directory, name)); });
}

bool is_compiler_private(const std::string& directory) {
  return llvm::sys::fs::exists(join_path(directory, "stdarg.h")) && !is_cxx_library(directory);
}

llvm::Expected<Arguments> expand_command(llvm::StringRef line, const std::string& directory) {
  auto outcome = ask_compiler({"/bin/sh", "-c", "printf '%s\\0' " + line.str()}, directory, "sh");
  if (!outcome) return outcome.takeError();
  llvm::SmallVector<const char*> words;
  for (size_t at = 0; at < outcome->out.size(); at += std::strlen(words.back()) + 1) {
    words.push_back(&outcome->out[at]);
  }
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext files(allocator, llvm::cl::TokenizeGNUCommandLine);
  const std::string base = resolve(directory);
  if (auto error = files.setCurrentDir(base).expandResponseFiles(words)) return error;
  return Arguments(words.begin(), words.end());
}

llvm::Expected<Outcome> ask_compiler(const Arguments& command, const std::string& directory,
                                     const std::string& name) {
  auto outcome = capture(command, directory);
  if (!outcome || outcome->status == 0) return outcome;
  const llvm::StringRef messages = llvm::StringRef(outcome->err).trim();
  return input_error(quote(name) + " fails with these flags",
                     messages.empty() ? llvm::StringRef(outcome->out).trim() : messages);
}

llvm::Error add_host_defaults(const Arguments& preprocess, const std::string& directory,
                              Passes& passes) {
  auto outcome = ask_compiler(query_like(preprocess), directory, preprocess.front());
  if (!outcome) return outcome.takeError();

  // The headings around the list are translated, but its entries are always indented paths.
  const llvm::StringRef listing = llvm::StringRef(outcome->err).split("#include <...>").second;
  for (const llvm::StringRef line : llvm::drop_begin(llvm::split(listing, '\n'))) {
    if (!line.starts_with(" ")) break;
    passes.default_directories.push_back(resolve(line.trim()));
  }

  std::map<std::string, std::string> macros;
  for (llvm::StringRef line : llvm::split(outcome->out, '\n')) {
    if (line.consume_front("#define ")) macros.emplace(line.split(' '));
  }
  for (const llvm::StringRef name : identity_macros) {
    passes.compiler_macros[name.str()] = macros[name.str()];
  }
  passes.evaluates_right_to_left = macros["__clang__"].empty() && macros.count("__x86_64__") != 0;

  passes.standard = standard_of(macros["__cplusplus"]);
  Arguments defaults = {(macros.count("__STRICT_ANSI__") != 0 ? "-std=c++" : "-std=gnu++") +
                        std::to_string(passes.standard).substr(2)};
  // A cross compiler has layouts of its own.
  const llvm::Triple target(
      llvm::StringRef(outcome->err).split("\nTarget: ").second.split('\n').first);
  if (target.getArch() != llvm::Triple::UnknownArch &&
      target.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch()) {
    defaults.push_back("--target=" + target.str());
  }
  if (const std::string path = llvm::sys::Process::GetEnv("CPATH").value_or(""); !path.empty()) {
    for (const llvm::StringRef entry : llvm::split(path, ':')) {
      llvm::append_values(defaults, "-I", join_path(directory, entry.empty() ? "." : entry));
    }
  }
  if (macros.count("_OPENMP") != 0) defaults.push_back("-D_OPENMP=" + macros["_OPENMP"]);
  llvm::append_range(passes.host, defaults);
  for (Arguments& flags : passes.devices) llvm::append_range(flags, defaults);
  return llvm::Error::success();
}

}  // namespace cuctor
