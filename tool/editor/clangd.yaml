---
# Written by `cuctor --clangd`. It names folders of this machine.
If:
  PathMatch: .*\.cuh?
CompileFlags:
  Compiler: clang++
  # nvcc's own options, by how their names start.
  Remove: [-x, -G, -Of*, -V*, -Werror*, -X*, -a*, -b*, -cc*, -cl*, -co*, -cu*, -d*, -e*, -fPIC*, -fa*,
           -fd*, -fma*, -for*, -fra*, -ftz*, -ge*, -h*, -idp*, -j*, -k*, -l*, -max*, -no-*, -nod*,
           -noe*, -noh*, -nop*, -op*, -pg*, -pr*, -ptx*, -q*, -r*, -sa*, -sh*, -sp*, -sr*, -sta*,
           -target-*, -ti*, -u*, -v*, --O*, --W*, --a*, --b*, --c*, --deb*, --defa*, --dep*, --dev*,
           --di*, --dl*, --do*, --dr*, --e*, --f*, --ge*, --gp*, --h*, --inp*, --j*, --k*, --l*,
           --m*, --n*, --o*, --p*, --q*, --r*, --sa*, --sh*, --so*, --sp*, --sta*, --syst*,
           --target-*, --th*, --ti*, --us*, --v*, --x*]
  Add:
    - -xcuda
    - --cuda-host-only
    - -nocudainc
    - -nocudalib
    - -Xclang
    - -target-sdk-version=12.0
    - -ferror-limit=0
    # Kernels may call the library's host functions.
    - -Xclang
    - --hipstdpar
    # CMake gives nvcc `-isystem=DIR`, which Clang reads as a path below this.
    - --sysroot=/
@FLAGS@
Diagnostics:
  Suppress:
    - unknown-warning-option
    # What comes of letting every function run on either side.
    - asm_invalid_input_constraint
    - asm_invalid_output_constraint
    - cuda_ovl_target
    - deduction_guide_target_attr
    - override_keyword_hides_virtual_member_function
    - ref_bad_target
    - return-stack-address
