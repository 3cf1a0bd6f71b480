#include "toolchain/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr llvm::StringRef path_flags[] = {"-I", "-isystem", "-iquote", "-idirafter"};
constexpr llvm::StringRef file_flags[] = {"-include", "-imacros"};
constexpr llvm::StringRef macro_flags[] = {"-D", "-U"};

/// These change a predefined macro or a layout, and mean the same to GCC and Clang.
constexpr llvm::StringRef language_flags[] = {
    "-std=",
    "-O",
    "-march=",
    "-mavx",
    "-msse",
    "-mssse3",
    "-mfma",
    "-mf16c",
    "-mbmi",
    "-mpopcnt",
    "-mno-avx",
    "-mno-sse",
    "-mms-bitfields",
    "-pthread",
    "-fPIC",
    "-fpic",
    "-ffast-math",
    "-fsigned-char",
    "-funsigned-char",
    "-fshort-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-fno-exceptions",
    "-fno-rtti",
    "-fms-extensions",
    "-fchar8_t",
    "-fno-char8_t",
    "-faligned-new",
    "-fno-operator-names",
    "-ftemplate-depth=",
    "-fconstexpr-depth=",
};

/// These decide the host compiler's default directories and macros.
constexpr llvm::StringRef setup_flags[] = {
    "--sysroot=", "--gcc-toolchain=", "-stdlib=", "-nostdinc", "-std=", "-fopenmp", "-B"};

constexpr llvm::StringRef identity_macros[] = {
    "__GNUC__",  "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__", "__GNUG__",
    "__clang__", "__clang_major__", "__clang_minor__",     "__clang_patchlevel__"};

bool starts_with_any(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return word.starts_with(prefix); });
}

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

llvm::Error failed(const std::string& program, const Outcome& outcome) {
  return input_error(quote(program) + " rejects the flags",
                     llvm::StringRef(outcome.err).trim().empty()
                         ? llvm::StringRef(outcome.out).trim()
                         : llvm::StringRef(outcome.err).trim());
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

/// Fills in what only the host compiler knows, and returns the flags that its defaults amount to.
llvm::Expected<Arguments> ask_host_compiler(const Arguments& preprocess,
                                            const std::string& directory, Passes& passes) {
  Arguments command = {preprocess.front(), "-x", "c++", "-E", "-dM", "-v", "/dev/null"};
  llvm::copy_if(preprocess, std::back_inserter(command),
                [](const std::string& word) { return starts_with_any(word, setup_flags); });
  auto outcome = capture(command, directory);
  if (!outcome) return outcome.takeError();
  if (outcome->status != 0) return failed(preprocess.front(), *outcome);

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
  return defaults;
}

/// `-I"/cuda/include" "-isystem" "/cuda/include/cccl"` names two directories.
void add_toolkit_directories(llvm::StringRef flags, Passes& passes) {
  for (const std::string& word : split_words(flags)) {
    llvm::StringRef path = word;
    path.consume_front("-I");
    if (!path.starts_with("-")) passes.toolkit_directories.push_back(resolve(path));
  }
}

Arguments compile_command(const NvccCommand& command, const std::string& source,
                          const std::string& output) {
  Arguments words = command.compile_flags();
  words.insert(words.begin(), command.nvcc());
  const bool is_device_code = command.product() == NvccCommand::Product::device_code;
  llvm::append_values(words, "-x", "cu", is_device_code ? "-fatbin" : "-c", source, "-o", output);
  return words;
}

}  // namespace

llvm::Expected<Passes> ask_for_passes(const NvccCommand& command) {
  Arguments dry_run = command.compile_flags();
  dry_run.insert(dry_run.begin(), command.nvcc());
  llvm::append_values(dry_run, "--dryrun", "-c", "cuctor.cu");
  auto outcome = capture(dry_run, command.directory());
  if (!outcome) return outcome.takeError();
  if (outcome->status != 0) return failed(command.nvcc(), *outcome);

  Passes passes;
  Arguments host_command;
  for (llvm::StringRef line : llvm::split(outcome->err, '\n')) {
    if (!line.consume_front("#$ ")) continue;
    if (line.consume_front("INCLUDES=") || line.consume_front("SYSTEM_INCLUDES=")) {
      add_toolkit_directories(line, passes);
      continue;
    }
    const Arguments words = split_words(line);
    if (!llvm::is_contained(words, "-E") || !llvm::is_contained(words, "-D__CUDACC__")) continue;
    const Arguments flags = keep_parsing_flags(words, command.directory());
    if (!line.contains("-D__CUDA_ARCH__=")) {
      host_command = words;
      passes.host = flags;
    } else if (!llvm::is_contained(passes.devices, flags)) {
      passes.devices.push_back(flags);
    }
  }
  if (host_command.empty() || passes.devices.empty()) {
    return input_error(quote(command.nvcc()) + " does not answer --dryrun as nvcc does",
                       "cuctor needs nvcc from CUDA 12 or later");
  }
  passes.relaxed_constexpr = llvm::is_contained(passes.host, "__CUDACC_RELAXED_CONSTEXPR__");

  auto defaults = ask_host_compiler(host_command, command.directory(), passes);
  if (!defaults) return defaults.takeError();
  llvm::append_range(passes.host, *defaults);
  for (Arguments& flags : passes.devices) llvm::append_range(flags, *defaults);
  return passes;
}

llvm::Expected<bool> nvcc_accepts(const NvccCommand& command, const std::string& source,
                                  const Arguments& extra_flags) {
  auto scratch = ScratchDirectory::create();
  if (!scratch) return scratch.takeError();
  const std::string path = command.directory().empty() ? source : resolve(source);
  Arguments words = compile_command(command, path, join_path(scratch->path(), "output"));
  llvm::append_range(words, extra_flags);
  auto outcome = capture(words, command.directory());
  if (!outcome) return outcome.takeError();
  return outcome->status == 0;
}

}  // namespace cuctor
