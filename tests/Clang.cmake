# Adds to `environment` what a test needs to compile CUDA with the Clang that cuctor is built on.
cuctor_ask_llvm(llvm_programs --bindir)
list(APPEND environment "CLANG=${llvm_programs}/clang++"
     "CUDA_ROOT=${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}" "CUDART=$<TARGET_FILE:CUDA::cudart_static>")
