# cuctor_add_goldens(<name> FIXTURES <folder> GOLDENS <folder> [BAKE] [SHARED]
#                    [OPTIONS <option>...] [FLAGS <compiler flag>...])
#
# Adds the test <name>, which checks the goldens against the fixtures, and the target <name>_update,
# which rewrites them.
function(cuctor_add_goldens name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BAKE;SHARED" "FIXTURES;GOLDENS" "OPTIONS;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuctor_add_goldens: unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT DEFINED arg_FIXTURES OR NOT DEFINED arg_GOLDENS)
    message(FATAL_ERROR "cuctor_add_goldens: needs FIXTURES <folder> and GOLDENS <folder>")
  endif()
  cmake_path(ABSOLUTE_PATH arg_FIXTURES NORMALIZE)
  cmake_path(ABSOLUTE_PATH arg_GOLDENS NORMALIZE)
  if(NOT IS_DIRECTORY "${arg_FIXTURES}")
    message(FATAL_ERROR "cuctor_add_goldens: '${arg_FIXTURES}' is not a folder")
  endif()

  _cuctor_collect_options(options)
  if(CMAKE_CUDA_COMPILER AND NOT options MATCHES "(^|;)--nvcc")
    list(APPEND options --nvcc "${CMAKE_CUDA_COMPILER}")
    if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
      list(PREPEND arg_FLAGS "--cuda-path=${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}")
    elseif(CMAKE_CUDA_HOST_COMPILER)
      list(PREPEND arg_FLAGS "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
    endif()
  endif()
  set(command cuctor::cuctor "${arg_FIXTURES}" --out-dir "${arg_GOLDENS}" ${options})
  add_test(NAME ${name} COMMAND ${command} --check -- ${arg_FLAGS})
  add_custom_target(${name}_update COMMAND ${command} -- ${arg_FLAGS}
                    COMMENT "Updating the goldens in ${arg_GOLDENS}" VERBATIM)
endfunction()
