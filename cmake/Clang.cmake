# Finds LLVM and Clang 22 and defines the imported target cuctor_clang: their headers and libraries,
# and the definition CUCTOR_CLANG_RESOURCE_DIR.
#
# LLVM_ROOT, LLVM_DIR, Clang_DIR or CUCTOR_LLVM_CONFIG picks an installation. This asks llvm-config
# instead of loading LLVM's CMake package, which would define hundreds of targets and cache entries
# in a parent project, and fail there if the parent uses another LLVM.

include(${CMAKE_CURRENT_LIST_DIR}/ClangLibraries.cmake)

set(cuctor_llvm_major 22)
string(CONCAT cuctor_llvm_advice
  "On Debian: apt install clang-${cuctor_llvm_major} libclang-${cuctor_llvm_major}-dev "
  "libclang-cpp${cuctor_llvm_major}-dev llvm-${cuctor_llvm_major}-dev. "
  "From conda-forge: clangdev=${cuctor_llvm_major}. "
  "For an installation elsewhere, pass -DLLVM_ROOT=PREFIX, or set that environment variable.")

function(cuctor_ask_llvm result)
  execute_process(COMMAND "${CUCTOR_LLVM_CONFIG}" ${ARGN} ERROR_QUIET
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

function(cuctor_check_llvm_version result CUCTOR_LLVM_CONFIG)
  cuctor_ask_llvm(version --version)
  if(NOT version MATCHES "^${cuctor_llvm_major}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(cuctor_find_llvm_config)
  set(names llvm-config-${cuctor_llvm_major} llvm-config)
  set(chosen "")
  if(LLVM_ROOT)
    list(APPEND chosen "${LLVM_ROOT}/bin")
  elseif(NOT "$ENV{LLVM_ROOT}" STREQUAL "")
    list(APPEND chosen "$ENV{LLVM_ROOT}/bin")
  endif()
  foreach(package_dir IN LISTS LLVM_DIR Clang_DIR)
    if(package_dir)
      file(REAL_PATH "${package_dir}" package_dir)
      list(APPEND chosen "${package_dir}/../../../bin")
    endif()
  endforeach()
  # A parent project's LLVM is its own affair, so there it is a hint and not a choice.
  if(chosen AND PROJECT_IS_TOP_LEVEL)
    find_program(CUCTOR_LLVM_CONFIG NAMES ${names} PATHS ${chosen} NO_DEFAULT_PATH)
    return()
  endif()
  find_program(CUCTOR_LLVM_CONFIG NAMES ${names} NAMES_PER_DIR VALIDATOR cuctor_check_llvm_version
               HINTS ${chosen} PATHS ENV CONDA_PREFIX /usr/lib/llvm-${cuctor_llvm_major}
               PATH_SUFFIXES bin)
  # Failing that, any other version, so that the message can name it.
  find_program(CUCTOR_LLVM_CONFIG NAMES llvm-config)
endfunction()

# Forgets the choice, so that the next run searches again.
function(cuctor_reject_llvm cause)
  unset(CUCTOR_LLVM_CONFIG CACHE)
  message(FATAL_ERROR
          "cuctor needs LLVM and Clang ${cuctor_llvm_major}, but ${cause}.\n${cuctor_llvm_advice}")
endfunction()

# Runs TableGen on a table for llvm::opt. It does so now, so that linters find the result too.
function(cuctor_option_table target table name)
  cuctor_ask_llvm(program_dir --bindir)
  cuctor_ask_llvm(include_dir --includedir)
  cmake_path(ABSOLUTE_PATH table)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
  execute_process(COMMAND "${program_dir}/llvm-tblgen" -gen-opt-parser-defs "-I${include_dir}"
                          "${table}" -o "${CMAKE_CURRENT_BINARY_DIR}/${name}" --write-if-changed
                  COMMAND_ERROR_IS_FATAL ANY)
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# Debian's copyright file refers to the Apache license, and conda keeps a package's license in its
# cache. Others put it in share/licenses.
function(cuctor_install_llvm_license destination)
  cuctor_ask_llvm(prefix --prefix)
  set(patterns "${prefix}/share/licenses/llvm*/LICENSE*")
  if(prefix STREQUAL "/usr/lib/llvm-${cuctor_llvm_major}")
    set(patterns /usr/share/doc/llvm-${cuctor_llvm_major}-dev/copyright
                 /usr/share/common-licenses/Apache-2.0)
  endif()
  file(GLOB conda_records "${prefix}/conda-meta/llvmdev-*.json")
  foreach(record IN LISTS conda_records)
    file(READ "${record}" record)
    string(JSON package GET "${record}" link source)
    set(patterns "${package}/info/licenses/*")
  endforeach()
  file(GLOB_RECURSE files ${patterns})
  if(NOT files)
    message(WARNING "LLVM's license is not in ${patterns}. Add it before you pass the wheel on.")
  endif()
  install(FILES ${files} DESTINATION ${destination})
endfunction()

block(PROPAGATE cuctor_clang_linkage cuctor_clang_resource_dir)
  cuctor_find_llvm_config()
  mark_as_advanced(CUCTOR_LLVM_CONFIG)
  if(NOT CUCTOR_LLVM_CONFIG)
    cuctor_reject_llvm("llvm-config was not found")
  endif()
  cuctor_ask_llvm(version --version)
  if(NOT version)
    cuctor_reject_llvm("${CUCTOR_LLVM_CONFIG} does not run")
  elseif(NOT version MATCHES "^${cuctor_llvm_major}\\.")
    cuctor_reject_llvm("${CUCTOR_LLVM_CONFIG} is version ${version}")
  endif()

  cuctor_ask_llvm(include_dir --includedir)
  cuctor_ask_llvm(library_dir --libdir)
  cuctor_ask_llvm(program_dir --bindir)
  cuctor_ask_llvm(has_rtti --has-rtti)
  set(cuctor_clang_resource_dir "${library_dir}/clang/${cuctor_llvm_major}")
  set(llvm_library "${library_dir}/libLLVM-${cuctor_llvm_major}.so")
  set(clang_library "${library_dir}/libclang-cpp.so")
  foreach(part IN ITEMS "${include_dir}/llvm/Support/Error.h" "${llvm_library}"
                        "${include_dir}/clang/Tooling/Tooling.h" "${clang_library}"
                        "${program_dir}/llvm-tblgen"
                        "${cuctor_clang_resource_dir}/include/__clang_cuda_runtime_wrapper.h")
    if(NOT EXISTS "${part}")
      cuctor_reject_llvm("${part} is missing")
    endif()
  endforeach()
  set(libraries "")
  if(CUCTOR_STATIC_CLANG)
    cuctor_find_clang_archives(libraries "${library_dir}")
  endif()
  set(cuctor_clang_linkage static)
  if(NOT libraries)
    set(cuctor_clang_linkage shared)
    set(libraries "${clang_library}" "${llvm_library}")
  endif()
  message(STATUS "Found LLVM and Clang ${version}: ${library_dir} (${cuctor_clang_linkage})")

  add_library(cuctor_clang INTERFACE IMPORTED)
  target_include_directories(cuctor_clang SYSTEM INTERFACE "${include_dir}")
  target_compile_definitions(cuctor_clang INTERFACE
    __STDC_CONSTANT_MACROS __STDC_FORMAT_MACROS __STDC_LIMIT_MACROS
    "CUCTOR_CLANG_RESOURCE_DIR=\"${cuctor_clang_resource_dir}\"")
  target_link_libraries(cuctor_clang INTERFACE ${libraries})
  if(NOT has_rtti)
    target_compile_options(cuctor_clang INTERFACE -fno-rtti)
  endif()
endblock()
