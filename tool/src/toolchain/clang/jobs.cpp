// What `clang++ -###` tells about a command.
#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "toolchain/clang/clang.h"
#include "toolchain/host_compiler.h"
#include "toolchain/toolkit.h"

namespace cuctor {
namespace {

constexpr llvm::StringRef runtime_wrapper = "__clang_cuda_runtime_wrapper.h";

/// That wrapper gives each of the toolkit's functions two versions, where the analysis wants one
/// that is marked for both sides. So the headers that it stands for are read as nvcc reads them.
/// Clang's <complex> brings in <algorithm>, which declares again what may need marks.
const Arguments in_place_of_wrapper = {"-D",       "__CUDACC__", "-include", "cuda_runtime.h",
                                       "-include", "cuda.h",     "-include", "climits",
                                       "-include", "algorithm"};

/// The runs of Clang's front end in the answer to `-###`, one for each pass.
std::vector<Arguments> front_end_jobs(llvm::StringRef answer) {
  std::vector<Arguments> jobs;
  for (const llvm::StringRef line : llvm::split(answer, '\n')) {
    if (line.starts_with(" \"") && line.contains("\" \"-cc1\" ")) jobs.push_back(split_words(line));
  }
  return jobs;
}

std::vector<std::string> values_in(const Arguments& job, llvm::StringRef option) {
  std::vector<std::string> values;
  for (const auto& [word, value] : llvm::zip(job, llvm::drop_begin(job))) {
    if (word == option) values.push_back(value);
  }
  return values;
}

Arguments without_includes(const Arguments& job, llvm::function_ref<bool(llvm::StringRef)> drops) {
  Arguments words;
  for (size_t i = 0; i < job.size(); ++i) {
    if (job[i] == "-include" && i + 1 < job.size() && drops(job[i + 1])) {
      ++i;
    } else {
      words.push_back(job[i]);
    }
  }
  return words;
}

/// Flags for the macros by which a pass tells of CUDA and its GPU, such as `__CUDA_ARCH__`.
llvm::Expected<Arguments> ask_for_macros(const Arguments& job, const std::string& directory) {
  Arguments query = without_includes(job, [](llvm::StringRef) { return true; });
  llvm::erase(query, "-fsyntax-only");
  llvm::append_values(query, "-E", "-dM");
  auto outcome = ask_compiler(query, directory, job.front());
  if (!outcome) return outcome.takeError();
  Arguments flags;
  for (llvm::StringRef line : llvm::split(outcome->out, '\n')) {
    line.consume_front("#define ");
    const auto [name, value] = line.split(' ');
    const llvm::StringRef prefixes[] = {"__CUDA",      "CUDA_",   "__CLANG_GPU",
                                        "__CLANG_RDC", "__NVPTX", "__PTX"};
    if (llvm::any_of(prefixes, [&, name = name](llvm::StringRef p) { return name.starts_with(p); }))
      llvm::append_values(flags, "-D", (name + "=" + value).str());
  }
  return flags;
}

}  // namespace

llvm::Expected<Passes> ClangCuda::passes() const {
  using namespace clang::options;
  auto answer = ask_compiler(
      call(command_.compile_flags(), {"-###", "-fsyntax-only", "-x", "cuda", "/dev/null"}),
      directory(), program_);
  if (!answer) return answer.takeError();

  // The driver hands these to its front end in other words.
  const Arguments language =
      keep_parsing_flags(command_.select({OPT_f_Group, OPT_m_Group}), directory());
  Passes passes;
  Arguments host_job;
  for (const Arguments& job : front_end_jobs(answer->err)) {
    auto flags = ask_for_macros(job, directory());
    if (!flags) return flags.takeError();
    const Arguments own = keep_parsing_flags(
        without_includes(job, [](llvm::StringRef file) { return file == runtime_wrapper; }),
        directory());
    llvm::append_range(*flags, llvm::concat<const std::string>(in_place_of_wrapper, language, own));
    if (!llvm::is_contained(job, "-fcuda-is-device")) {
      host_job = job;
      passes.host = *flags;
    } else if (!llvm::is_contained(passes.devices, *flags)) {
      passes.devices.push_back(*flags);
    }
  }
  if (passes.devices.empty() || !llvm::is_contained(host_job, runtime_wrapper)) {
    return input_error(quote(program_) +
                       " does not compile for both the host and a GPU, with "
                       "the CUDA toolkit's headers, under these flags");
  }
  passes.rules = Passes::Rules::clang;
  passes.relaxed_constexpr = !llvm::is_contained(host_job, "-fno-cuda-host-device-constexpr");
  passes.relaxed_lambdas = true;
  passes.overloads_by_side = true;
  passes.host_has_constants = false;
  passes.has_managed_memory = false;
  passes.is_relocatable = llvm::is_contained(host_job, "-fgpu-rdc");

  const Arguments standard = keep_parsing_flags(command_.select({OPT_std_EQ, OPT_ansi}), "");
  if (auto error = add_host_defaults(call(setup_flags(), standard), directory(), passes))
    return error;
  // The toolkit's own directory comes after any that has links to its headers.
  for (const std::string& path : values_in(host_job, "-internal-isystem")) {
    if (llvm::sys::fs::exists(join_path(join_path(directory(), path), "cuda_runtime.h")))
      passes.toolkit_directories = {resolve(join_path(directory(), path))};
  }
  add_toolkit_paths(passes);
  return passes;
}

}  // namespace cuctor
