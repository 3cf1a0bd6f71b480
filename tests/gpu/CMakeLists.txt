# Each case is two tests: one builds it through cuctor, and one runs it on the GPU.

list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
string(REGEX REPLACE "^([0-9]+[af]?).*" "sm_\\1" architecture "${architecture}")
set(environment "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}"
                "CUDAARCH=${architecture}" "CUCTOR_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/header_cache")
include(../Clang.cmake)
# Some programs link -lcuda. A toolkit from PyPI has no stub for it, so there they need the driver.
set(unlinkable bake/driver_api lifecycle/every_context values/module_init_forgotten)
if(TARGET CUDA::cuda_driver)
  set(unlinkable "")
  list(APPEND environment "LIBRARY_PATH=$<TARGET_FILE_DIR:CUDA::cuda_driver>")
endif()
set(runner Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/case.py")

# add_case(NAME CASE LABELS [VARIABLE=VALUE...])
function(add_case name case labels)
  list(APPEND environment ${ARGN})
  set(paths "${CMAKE_CURRENT_SOURCE_DIR}/cases/${case}" "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(name MATCHES "^refused/")
    add_test(NAME ${name} COMMAND ${runner} build ${paths})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
    return()
  endif()

  set(condition "")
  if(name IN_LIST unlinkable)
    set(condition --needs-gpu)
  endif()
  add_test(NAME gpu.${name}.build COMMAND ${runner} build ${paths} ${condition})
  add_test(NAME gpu.${name} COMMAND ${runner} run ${paths} --needs-gpu)
  set_tests_properties(gpu.${name}.build gpu.${name} PROPERTIES
                       ENVIRONMENT "${environment}" LABELS "${labels}" SKIP_RETURN_CODE 77)
  set_tests_properties(gpu.${name}.build PROPERTIES FIXTURES_SETUP ${name})
  set_tests_properties(gpu.${name} PROPERTIES FIXTURES_REQUIRED ${name} TIMEOUT 120)
endfunction()

file(GLOB cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cases" cases/*/*)
foreach(case IN LISTS cases)
  cmake_path(REMOVE_EXTENSION case OUTPUT_VARIABLE name)
  add_case(${name} ${case} gpu)
endforeach()

# Kernels run libstdc++'s own code, so the long tests try each version that the machine has.
list(FILTER cases INCLUDE REGEX "^containers/")
foreach(version RANGE 11 14)
  find_program(CUCTOR_GXX_${version} g++-${version})
  if(NOT CUCTOR_GXX_${version})
    continue()
  endif()
  foreach(case IN LISTS cases)
    cmake_path(REMOVE_EXTENSION case OUTPUT_VARIABLE name)
    add_case(${name}.gcc${version} ${case} "gpu;long" "NVCC_CCBIN=${CUCTOR_GXX_${version}}")
  endforeach()
endforeach()

add_test(NAME gpu.examples
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py")
set(built "${PROJECT_BINARY_DIR}/tests/build")
set_tests_properties(gpu.examples PROPERTIES
  ENVIRONMENT "EXAMPLES=${built}/Examples/build;PREFIX=${built}/Install/moved"
  FIXTURES_REQUIRED examples LABELS gpu SKIP_RETURN_CODE 77)
