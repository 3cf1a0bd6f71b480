# Written by `cuctor --clangd`. It names folders of this machine.
If:
  PathMatch: .*\.cuh?
CompileFlags:
  Compiler: clang++
  # nvcc's flags, which Clang does not know or would take for others.
  Remove: [-x, -G, -dc, -Werror, -Xcompiler*, -Xcudafe*, -Xfatbin*, -Xptxas*, -arch=*, -ccbin*,
           -code*, -diag-*, -expt-*, -extended-lambda, -forward-unknown-*, -gencode*, -lineinfo,
           -maxrregcount*, -rdc*, -use_fast_math, --compiler-*, --default-stream*, --diag-*,
           --expt-*, --extended-lambda, --generate-*, --gpu-*, --maxrregcount*, --options-file*,
           --ptxas-*, --relocatable-*, --threads*, --use_fast_math]
  Add:
    - -xcuda
    - --cuda-host-only
    - -nocudainc
    - -nocudalib
    - -Xclang
    - -target-sdk-version=12.0
    - -ferror-limit=0
@FLAGS@
Diagnostics:
  Suppress: [cuda_ovl_target, ref_bad_target]
