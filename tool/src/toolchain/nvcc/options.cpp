#include "toolchain/nvcc/options.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {
namespace {

using Product = NvccCommand::Product;

constexpr NvccOption flag(llvm::StringRef short_name, llvm::StringRef long_name) {
  return {short_name, long_name};
}
constexpr NvccOption valued(llvm::StringRef short_name, llvm::StringRef long_name) {
  return {short_name, long_name, true};
}
constexpr NvccOption phase(llvm::StringRef short_name, llvm::StringRef long_name, Product product) {
  return {short_name, long_name, false, false, product};
}
constexpr NvccOption incidental(NvccOption option) {
  option.is_incidental = true;
  return option;
}

constexpr NvccOption options[] = {
    phase("-E", "--preprocess", Product::nothing_compiled),
    phase("-M", "--generate-dependencies", Product::nothing_compiled),
    phase("-MM", "--generate-nonsystem-dependencies", Product::nothing_compiled),
    phase("-dryrun", "--dryrun", Product::nothing_compiled),
    phase("-clean", "--clean-targets", Product::nothing_compiled),
    phase("-h", "--help", Product::nothing_compiled),
    phase("-V", "--version", Product::nothing_compiled),
    phase("-code-ls", "--list-gpu-code", Product::nothing_compiled),
    phase("-arch-ls", "--list-gpu-arch", Product::nothing_compiled),
    phase("-cubin", "--cubin", Product::device_code),
    phase("-fatbin", "--fatbin", Product::device_code),
    phase("-ptx", "--ptx", Product::device_code),
    phase("-optix-ir", "--optix-ir", Product::device_code),
    phase("-ltoir", "--ltoir", Product::device_code),
    phase("-cuda", "--cuda", Product::unlinked),
    phase("-c", "--compile", Product::unlinked),
    phase("-dc", "--device-c", Product::unlinked),
    phase("-dw", "--device-w", Product::unlinked),
    phase("-dlink", "--device-link", Product::unlinked),
    phase("-lib", "--lib", Product::unlinked),
    phase("-r", "--relocatable-link", Product::unlinked),
    phase("-fdevice-syntax-only", "--fdevice-syntax-only", Product::unlinked),
    incidental(flag("-MD", "--generate-dependencies-with-compile")),
    incidental(flag("-MMD", "--generate-nonsystem-dependencies-with-compile")),
    incidental(flag("-MP", "--generate-dependency-targets")),
    incidental(flag("-link", "--link")),
    incidental(flag("-run", "--run")),
    incidental(flag("-keep", "--keep")),
    incidental(flag("-save-temps", "--save-temps")),
    incidental(flag("-v", "--verbose")),
    incidental(flag("-objtemp", "--objdir-as-tempdir")),
    incidental(valued("-o", "--output-file")),
    incidental(valued("-odir", "--output-directory")),
    incidental(valued("-MF", "--dependency-output")),
    incidental(valued("-MT", "--dependency-target-name")),
    incidental(valued("-x", "--x")),
    incidental(valued("-keep-dir", "--keep-dir")),
    incidental(valued("-time", "--time")),
    incidental(valued("-run-args", "--run-args")),
    incidental(valued("-fdevice-time-trace", "--fdevice-time-trace")),
    incidental(valued("-t", "--threads")),
    flag("-w", "--disable-warnings"),
    valued("-include", "--pre-include"),
    valued("-l", "--library"),
    valued("-D", "--define-macro"),
    valued("-U", "--undefine-macro"),
    valued("-I", "--include-path"),
    valued("-isystem", "--system-include"),
    valued("-L", "--library-path"),
    valued("-ccbin", "--compiler-bindir"),
    valued("-arbin", "--archiver-binary"),
    valued("-cudart", "--cudart"),
    valued("-cudadevrt", "--cudadevrt"),
    valued("-ldir", "--libdevice-directory"),
    valued("-target-dir", "--target-directory"),
    valued("-opt-info", "--optimization-info"),
    valued("-O", "--optimize"),
    valued("-Ofc", "--Ofast-compile"),
    valued("-dopt", "--dopt"),
    valued("-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"),
    valued("-ftemplate-depth", "--ftemplate-depth"),
    valued("-std", "--std"),
    valued("-m", "--machine"),
    valued("-Xcompiler", "--compiler-options"),
    valued("-Xlinker", "--linker-options"),
    valued("-Xarchive", "--archive-options"),
    valued("-Xptxas", "--ptxas-options"),
    valued("-Xnvlink", "--nvlink-options"),
    valued("-Xfatbin", "--fatbin-options"),
    valued("-Xcudafe", "--cudafe-options"),
    valued("-Xcicc", "--cicc-options"),
    valued("-static-global-template-stub", "--static-global-template-stub"),
    valued("-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"),
    valued("-split-compile", "--split-compile"),
    valued("-split-compile-extended", "--split-compile-extended"),
    valued("-idp", "--input-drive-prefix"),
    valued("-ddp", "--dependency-drive-prefix"),
    valued("-dp", "--drive-prefix"),
    valued("-arch", "--gpu-architecture"),
    valued("-code", "--gpu-code"),
    valued("-gencode", "--generate-code"),
    valued("-rdc", "--relocatable-device-code"),
    valued("-e", "--entries"),
    valued("-maxrregcount", "--maxrregcount"),
    valued("-ftz", "--ftz"),
    valued("-prec-div", "--prec-div"),
    valued("-prec-sqrt", "--prec-sqrt"),
    valued("-fmad", "--fmad"),
    valued("-default-stream", "--default-stream"),
    valued("-Werror", "--Werror"),
    valued("-diag-error", "--diag-error"),
    valued("-diag-suppress", "--diag-suppress"),
    valued("-diag-warn", "--diag-warn"),
    valued("-hls", "--host-linker-script"),
    valued("-brief-diag", "--brief-diagnostics"),
    valued("-jtd", "--jump-table-density"),
    valued("-device-stack-protector", "--device-stack-protector"),
    valued("-compress-mode", "--compress-mode"),
    valued("-frandom-seed", "--frandom-seed"),
    valued("-sanitize", "--sanitize"),
    valued("-optf", "--options-file"),
};

}  // namespace

const NvccOption* find_nvcc_option(llvm::StringRef name) {
  const auto* found = llvm::find_if(options, [&](const NvccOption& option) {
    return option.short_name == name || option.long_name == name;
  });
  return found == std::end(options) ? nullptr : found;
}

}  // namespace cuctor
