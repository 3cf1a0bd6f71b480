#include "toolchain/nvcc/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuctor {
namespace {

struct Group {
  /// Each option's short name, and its long one after a colon unless that only has one more dash.
  llvm::StringRef names;
  NvccOption traits;
};

constexpr Group groups[] = {
    {R"(-E:--preprocess -M:--generate-dependencies -MM:--generate-nonsystem-dependencies -dryrun
        -clean:--clean-targets -h:--help -V:--version -code-ls:--list-gpu-code
        -arch-ls:--list-gpu-arch)",
     {NvccOption::phase, Product::nothing_compiled}},
    {"-cubin -fatbin -ptx -optix-ir -ltoir", {NvccOption::phase, Product::device_code}},
    {R"(-cuda -c:--compile -dc:--device-c -dw:--device-w -dlink:--device-link -lib
        -r:--relocatable-link -fdevice-syntax-only)",
     {NvccOption::phase, Product::unlinked}},
    {R"(-MD:--generate-dependencies-with-compile -MMD:--generate-nonsystem-dependencies-with-compile
        -MP:--generate-dependency-targets -link -run -keep -save-temps -v:--verbose
        -objtemp:--objdir-as-tempdir)",
     {NvccOption::incidental}},
    {R"(-o:--output-file -odir:--output-directory -MF:--dependency-output -x -keep-dir -time
        -MT:--dependency-target-name -run-args -fdevice-time-trace -t:--threads)",
     {NvccOption::incidental | NvccOption::valued}},
    {R"(-allow-unsupported-compiler -use-local-env -force-cl-env-setup -pg:--profile -g:--debug
        -G:--device-debug -lineinfo:--generate-line-info -dlto:--dlink-time-opt -lto
        -gen-opt-lto -noeh:--no-exceptions -shared
        -nohdinitlist:--no-host-device-initializer-list
        -nohdmoveforward:--no-host-device-move-forward -expt-relaxed-constexpr -extended-lambda
        -expt-extended-lambda -m64 -forward-unknown-to-host-compiler
        -forward-unknown-to-host-linker -forward-unknown-opts -noprof:--dont-use-profile
        -no-align-double -nodlink:--no-device-link -use_fast_math -extra-device-vectorization
        -w:--disable-warnings -keep-device-functions -src-in-ptx:--source-in-ptx -restrict
        -Wreorder -Wdefault-stream-launch -Wmissing-launch-bounds -Wext-lambda-captures-this
        -Wno-deprecated-declarations -Wno-deprecated-gpu-targets -res-usage:--resource-usage
        -ewp:--extensible-whole-program -no-compress -qpp-config
        -astoolspatch:--compile-as-tools-patch -err-no:--display-error-number
        -no-err-no:--no-display-error-number -aug-hls:--augment-host-linker-script
        -reloc-ptx:--relocatable-ptx -jobserver)",
     {}},
    {R"(-include:--pre-include -l:--library -D:--define-macro -U:--undefine-macro
        -I:--include-path -isystem:--system-include -L:--library-path -ccbin:--compiler-bindir
        -arbin:--archiver-binary -cudart -cudadevrt -ldir:--libdevice-directory
        -target-dir:--target-directory -opt-info:--optimization-info -O:--optimize
        -Ofc:--Ofast-compile -dopt -ftemplate-backtrace-limit -ftemplate-depth -std -m:--machine
        -Xcompiler:--compiler-options -Xlinker:--linker-options -Xarchive:--archive-options
        -Xptxas:--ptxas-options -Xnvlink:--nvlink-options -Xfatbin:--fatbin-options
        -Xcudafe:--cudafe-options -Xcicc:--cicc-options -static-global-template-stub
        -device-entity-has-hidden-visibility -split-compile -split-compile-extended
        -idp:--input-drive-prefix -ddp:--dependency-drive-prefix -dp:--drive-prefix
        -arch:--gpu-architecture -code:--gpu-code -gencode:--generate-code
        -rdc:--relocatable-device-code -e:--entries -maxrregcount -ftz -prec-div -prec-sqrt
        -fmad -default-stream -Werror -diag-error -diag-suppress -diag-warn
        -hls:--host-linker-script -brief-diag:--brief-diagnostics -jtd:--jump-table-density
        -device-stack-protector -compress-mode -frandom-seed -sanitize -optf:--options-file)",
     {NvccOption::valued}},
};

llvm::StringMap<NvccOption> index_options() {
  llvm::StringMap<NvccOption> options;
  for (const Group& group : groups) {
    llvm::SmallVector<llvm::StringRef> entries;
    llvm::SplitString(group.names, entries);
    for (const llvm::StringRef entry : entries) {
      const auto [short_name, long_name] = entry.split(':');
      NvccOption& option = options[short_name] = group.traits;
      option.short_name = short_name;
      options[long_name.empty() ? "-" + short_name.str() : long_name.str()] = option;
    }
  }
  return options;
}

}  // namespace

NvccOption find_nvcc_option(llvm::StringRef name) {
  static const llvm::StringMap<NvccOption> options = index_options();
  // As in `-t2`.
  return options.lookup(name.rtrim("0123456789") == "-t" ? "-t" : name);
}

}  // namespace cuctor
