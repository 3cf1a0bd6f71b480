# Lays the command's code out by a profile, with LLVM's BOLT. Nearly all of its time is Clang's,
# which distributions build without one.

option(CUCTOR_BOLT "Optimize the command with BOLT, if that is installed" ${PROJECT_IS_TOP_LEVEL})

# BOLT needs the link to keep its relocations. That fails under gold, or with -s on optimized code.
function(cuctor_check_relocations result)
  set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS_RELEASE}")
  try_compile(links
    SOURCE_FROM_CONTENT main.cpp "#include <string>\nint main(int, char** v) { return std::stoi(*v); }"
    COMPILE_DEFINITIONS -O2 LINK_OPTIONS ${flags} LINKER:--emit-relocs,--gc-sections NO_CACHE)
  set(${result} ${links} PARENT_SCOPE)
endfunction()

set(cuctor_bolt "")
if(CUCTOR_BOLT AND cuctor_clang_linkage STREQUAL "static" AND CMAKE_BUILD_TYPE STREQUAL "Release"
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_CROSSCOMPILING)
  cuctor_ask_llvm(cuctor_llvm_programs --bindir)
  if(EXISTS "${cuctor_llvm_programs}/llvm-bolt" AND EXISTS "${cuctor_llvm_programs}/llvm-strip")
    cuctor_check_relocations(cuctor_keeps_relocations)
    if(cuctor_keeps_relocations)
      set(cuctor_bolt "${cuctor_llvm_programs}/llvm-bolt")
      message(STATUS "Found BOLT: ${cuctor_bolt}")
      # For the installation and the packages. GNU strip breaks what BOLT writes.
      set(CMAKE_STRIP "${cuctor_llvm_programs}/llvm-strip")
    else()
      message(STATUS "BOLT is not used: with this linker and its flags, --emit-relocs fails")
    endif()
  else()
    message(STATUS "BOLT was not found. With it, cuctor would be faster (Debian: bolt-22)")
  endif()
endif()

# After each link of `target`. The profile is of rewriting the source `training`.
function(cuctor_optimize_with_bolt target training)
  if(NOT cuctor_bolt)
    return()
  endif()
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunBolt.cmake")
  target_link_options(${target} PRIVATE LINKER:--emit-relocs)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}" "${training}")
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DBOLT=${cuctor_bolt}" "-DPROGRAM=$<TARGET_FILE:${target}>"
            "-DTRAINING=${training}" "-DNVCC=${CUDAToolkit_NVCC_EXECUTABLE}"
            "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/bolt" -P "${script}"
    COMMENT "Optimizing ${target} with BOLT" VERBATIM)
endfunction()
