#include "toolchain/nvcc/nvcc.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

#include "support/files.h"
#include "toolchain/host_compiler.h"
#include "toolchain/nvcc/ptx.h"

namespace cuctor {
namespace {

Arguments with_environment(const Arguments& arguments) {
  static const Arguments before = take_flags_from("NVCC_PREPEND_FLAGS");
  static const Arguments after = take_flags_from("NVCC_APPEND_FLAGS");
  Arguments words = before;
  llvm::append_range(words, llvm::concat<const std::string>(arguments, after));
  return words;
}

/// nvcc takes one level of escapes off, and then gives the flag to a shell.
std::string flag_for(const PrefixMap& map) {
  std::string flag = "-Xcompiler=-f" + map.use + "-prefix-map=";
  for (const char c : map.from + "=" + map.to) {
    if (llvm::isASCII(c) && !llvm::isAlnum(c) && !llvm::StringRef("/._-=").contains(c))
      flag += R"(\\\)";
    flag += c;
  }
  return flag;
}

}  // namespace

Nvcc::Nvcc(std::string program, const Arguments& arguments, std::string directory)
    : program_(std::move(program)),
      arguments_(with_environment(arguments)),
      command_(arguments_, std::move(directory)),
      request_(command_.request()) {}

Arguments Nvcc::call(const Arguments& flags, const Arguments& more) const {
  Arguments words = {program_};
  llvm::append_range(words, llvm::concat<const std::string>(flags, more));
  return words;
}

void Nvcc::replace_source(const std::string& source, const std::string& replacement) {
  arguments_ = command_.arguments({{{source, replacement}}});
  command_ = NvccCommand(arguments_, directory());
  request_ = command_.request();
}

std::string Nvcc::depfile_for(const std::string& source) const {
  if (!command_.has("-MD") && !command_.has("-MMD")) return "";
  if (const std::optional<std::string> named = command_.last_value("-MF")) return *named;
  const auto fallback = request_.output_directory / std::filesystem::path(source).filename();
  return std::filesystem::path(command_.last_value("-o").value_or(fallback))
      .replace_extension(".d");
}

Arguments Nvcc::command(const CommandChanges& changes) const {
  Arguments added;
  if (!changes.added_depfile.empty()) added = {"-MD", "-MF", changes.added_depfile};
  for (const PrefixMap& map : combine_maps(changes.names, request_.prefix_maps))
    added.push_back(flag_for(map));
  // NVIDIA's wheels lack the link `lib64`, where their nvcc looks for its own libraries.
  const auto top = std::filesystem::path(resolve(program_)).parent_path().parent_path();
  if (!request_.makes_objects && !llvm::sys::fs::exists((top / "lib64").string()) &&
      llvm::sys::fs::exists((top / "lib/libcudadevrt.a").string())) {
    added.push_back("-L" + (top / "lib").string());
  }
  if (changes.fails_on_host_use) {
    for (const char* warning :
         {"20011", "20013", "20014", "20015", "20054", "20091", "20092", "20094"})
      llvm::append_values(added, "-Xcudafe", std::string("--diag_error=") + warning);
  }
  const bool is_as_given = changes.paths.empty() &&
                           !(changes.only_builds && request_.runs_program) &&
                           !(changes.lists_all_headers && command_.has("-MMD"));
  return call(is_as_given ? arguments_ : command_.arguments(changes), added);
}

llvm::Expected<Arguments> Nvcc::run_program() const {
  auto lines = dry_run(arguments_);
  if (!lines) return lines.takeError();
  Arguments words = {"env"};
  llvm::copy_if(*lines, std::back_inserter(words), [](llvm::StringRef line) {
    return line.starts_with("PATH=") || line.starts_with("LD_LIBRARY_PATH=");
  });
  llvm::append_values(words, "/bin/sh", "-c", lines->back());
  return words;
}

Arguments Nvcc::compile_alone(const std::string& source, const std::string& output) const {
  const char* phase = request_.product == Product::device_code ? "-fatbin" : "-c";
  return call(command_.compile_flags(),
              {"-diag-suppress=20091,20092", "-x", "cu", phase, source, "-o", output});
}

llvm::Expected<std::vector<std::string>> Nvcc::find_dropped_calls(const ProbeFiles& files,
                                                                  const Passes& passes,
                                                                  const Arguments& flags) const {
  const Arguments common = NvccCommand(command_.arguments({files.forced_includes}), "")
                               .compile_flags({"-arch", "-code", "-gencode", "-dlto", "-lto",
                                               "-gen-opt-lto", "-dopt", "-Ofc"});
  std::vector<std::string> callers;
  for (const Arguments& pass : passes.devices) {
    const std::string words = llvm::join(pass, " ");
    const llvm::StringRef number =
        llvm::StringRef(words).split("__CUDA_ARCH__=").second.take_while(llvm::isDigit);
    Arguments command = call(common, {"-arch=compute_" + number.drop_back().str(), "-w", "-G",
                                      "-ptx", files.source, "-o", files.object});
    llvm::append_range(command, flags);
    auto outcome = capture(command, directory());
    if (!outcome) return outcome.takeError();
    // Errors are for the real compile to report.
    if (outcome->status != 0) continue;
    auto ptx = read_file(files.object);
    if (!ptx) return ptx.takeError();
    llvm::append_range(callers, find_null_callers(*ptx));
  }
  return callers;
}

Arguments Nvcc::compile_probe(const ProbeFiles& files) const {
  // Instrumentation needs a runtime of its own, which would not have started.
  return call(NvccCommand(command_.arguments({files.forced_includes}), "").compile_flags(),
              {"-w", "-Xcompiler", "-w,-fno-sanitize=all,-fno-lto", "-Xcompiler",
               "-ffunction-sections,-fdata-sections", "-c", files.source, "-o", files.object});
}

Arguments Nvcc::link_probe(const ProbeFiles& files) const {
  Arguments flags = {"-nodlink",   "-cudart",  "none",
                     "-cudadevrt", "none",     "-Xcompiler",
                     "-no-pie",    "-Xlinker", "--gc-sections,--wrap=main"};
  const auto is_openmp = [](llvm::StringRef word) { return word.contains("-fopenmp"); };
  if (llvm::any_of(command_.compile_flags(), is_openmp)) flags.emplace_back("-Xcompiler=-fopenmp");
  for (const char* option : {"-ccbin", "-target-dir"}) {
    if (const auto value = command_.last_value(option)) llvm::append_values(flags, option, *value);
  }
  return call(flags, {files.main_source, files.object, "-o", files.program});
}

}  // namespace cuctor
