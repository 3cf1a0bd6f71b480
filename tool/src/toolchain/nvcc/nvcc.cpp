#include "toolchain/nvcc/nvcc.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "support/files.h"
#include "toolchain/host_compiler.h"

namespace cuctor {

Nvcc::Nvcc(std::string program, Arguments arguments, std::string directory)
    : program_(std::move(program)),
      arguments_(std::move(arguments)),
      command_(arguments_, std::move(directory)),
      request_(command_.request()) {}

Arguments Nvcc::call(const Arguments& flags, const Arguments& more) const {
  Arguments words = {program_};
  llvm::append_range(words, llvm::concat<const std::string>(flags, more));
  return words;
}

std::string Nvcc::depfile_for(const std::string& source) const {
  if (!command_.has("-MD") && !command_.has("-MMD")) return "";
  if (const std::optional<std::string> named = command_.last_value("-MF")) return *named;
  const auto fallback = request_.output_directory / std::filesystem::path(source).filename();
  return std::filesystem::path(command_.last_value("-o").value_or(fallback))
      .replace_extension(".d");
}

bool Nvcc::maps_prefix_of(const std::string& source) const {
  for (const std::string& argument : command_.arguments()) {
    for (const llvm::StringRef flag : llvm::split(argument, ',')) {
      if (is_within(source, flag.split("-prefix-map=").second.split('=').first)) return true;
    }
  }
  return false;
}

llvm::Expected<Passes> Nvcc::passes() const {
  auto outcome =
      ask_compiler(call(command_.compile_flags(), {"--dryrun", "-c", "cuctor.cu"}), directory());
  if (!outcome) return outcome.takeError();

  Passes passes;
  Arguments host_command;
  for (llvm::StringRef line : llvm::split(outcome->err, '\n')) {
    if (!line.consume_front("#$ ")) continue;
    // `-I"/cuda/include" "-isystem" "/cuda/include/cccl"` names two directories.
    if (line.consume_front("INCLUDES=") || line.consume_front("SYSTEM_INCLUDES=")) {
      for (llvm::StringRef path : split_words(line)) {
        path.consume_front("-I");
        if (!path.starts_with("-")) passes.toolkit_directories.push_back(resolve(path));
      }
      continue;
    }
    const Arguments words = split_words(line);
    if (!llvm::is_contained(words, "-E") || !llvm::is_contained(words, "-D__CUDACC__")) continue;
    const Arguments flags = keep_parsing_flags(words, directory());
    if (!line.contains("-D__CUDA_ARCH__=")) {
      host_command = words;
      passes.host = flags;
    } else if (!llvm::is_contained(passes.devices, flags)) {
      passes.devices.push_back(flags);
    }
  }
  if (host_command.empty() || passes.devices.empty()) {
    return input_error(quote(program_) + " does not answer --dryrun as nvcc does",
                       "cuctor needs nvcc from CUDA 12 or later");
  }
  passes.relaxed_constexpr = llvm::is_contained(passes.host, "__CUDACC_RELAXED_CONSTEXPR__");
  passes.is_relocatable = llvm::is_contained(passes.host, "__CUDACC_RDC__");
  if (auto error = add_host_defaults(host_command, directory(), passes)) return error;
  return passes;
}

Report Nvcc::read_report(llvm::StringRef messages) const {
  Report report{{}, messages.contains("dynamic initialization"), messages.contains("fatal")};
  for (const llvm::StringRef message : llvm::split(messages, '\n')) {
    const size_t end = message.find("): error: dynamic initialization is not supported");
    if (end == llvm::StringRef::npos) continue;
    const auto [file, number] = message.take_front(end).rsplit('(');
    if (unsigned line = 0; llvm::to_integer(number, line, 10)) {
      report.refused.push_back({file.str(), line});
    }
  }
  return report;
}

Arguments Nvcc::command(const CommandChanges& changes) const {
  const bool is_as_given =
      changes.paths.empty() && !(changes.lists_all_headers && command_.has("-MMD"));
  return call(
      is_as_given ? arguments_ : command_.arguments(changes),
      changes.added_depfile.empty() ? Arguments() : Arguments{"-MD", "-MF", changes.added_depfile});
}

Arguments Nvcc::compile_alone(const std::string& source, const std::string& output) const {
  const char* phase = request_.product == Product::device_code ? "-fatbin" : "-c";
  return call(command_.compile_flags(), {"-x", "cu", phase, source, "-o", output});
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
  if (const auto host = command_.last_value("-ccbin")) llvm::append_values(flags, "-ccbin", *host);
  return call(flags, {files.main_source, files.object, "-o", files.program});
}

}  // namespace cuctor
