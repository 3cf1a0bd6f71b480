#include "toolchain/host_compiler.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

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
    "-fconstexpr-depth="};
// clang-format on

/// These decide the host compiler's default directories and macros.
constexpr llvm::StringRef setup_flags[] = {
    "--sysroot=", "--gcc-toolchain=", "-stdlib=", "-nostdinc", "-std=", "-fopenmp", "-B"};

constexpr llvm::StringRef identity_macros[] = {
    "__GNUC__",  "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__", "__GNUG__",
    "__clang__", "__clang_major__", "__clang_minor__",     "__clang_patchlevel__"};

bool starts_with_any(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return word.starts_with(prefix); });
}

/// The flag that selects the dialect which the host compiler reported.
std::string standard_flag(const std::map<std::string, std::string>& macros) {
  const auto version = macros.find("__cplusplus");
  const std::string date = version == macros.end() ? "201703L" : version->second;
  const char* year = date < "201200"   ? "11"
                     : date < "201500" ? "14"
                     : date < "201704" ? "17"
                     : date < "202100" ? "20"
                                       : "23";
  return std::string(macros.count("__STRICT_ANSI__") != 0 ? "-std=c++" : "-std=gnu++") + year;
}

}  // namespace

Arguments keep_parsing_flags(llvm::ArrayRef<std::string> words, const std::string& directory) {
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
    if (word.starts_with("-Wp,-D") || starts_with_any(word, language_flags)) {
      flags.push_back(word.str());
    }
  }
  return flags;
}

llvm::Expected<Outcome> ask_compiler(const Arguments& command, const std::string& directory) {
  auto outcome = capture(command, directory);
  if (!outcome || outcome->status == 0) return outcome;
  const llvm::StringRef messages = llvm::StringRef(outcome->err).trim();
  return input_error(quote(command.front()) + " rejects the flags",
                     messages.empty() ? llvm::StringRef(outcome->out).trim() : messages);
}

llvm::Error add_host_defaults(const Arguments& preprocess, const std::string& directory,
                              Passes& passes) {
  Arguments command = {preprocess.front(), "-x", "c++", "-E", "-dM", "-v", "/dev/null"};
  llvm::copy_if(preprocess, std::back_inserter(command),
                [](const std::string& word) { return starts_with_any(word, setup_flags); });
  auto outcome = ask_compiler(command, directory);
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

  Arguments defaults = {standard_flag(macros)};
  if (macros.count("_OPENMP") != 0) defaults.push_back("-D_OPENMP=" + macros["_OPENMP"]);
  llvm::append_range(passes.host, defaults);
  for (Arguments& flags : passes.devices) llvm::append_range(flags, defaults);
  return llvm::Error::success();
}

}  // namespace cuctor
