# Each case is two tests: one builds it through `cuctor nvcc`, and one runs it on the GPU.

# Without a GPU, a build shows little that the goldens do not, so by default only these are built:
# one for each way of linking, and one whose arguments no golden has.
set(always_built core/symbol_calls bake/driver_api lifecycle/plugin device/math_and_constants)

list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
string(REGEX REPLACE "^([0-9]+[af]?).*" "sm_\\1" architecture "${architecture}")
set(environment "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}"
                "CUDAARCH=${architecture}" "CUCTOR_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/header_cache")
# Some programs link -lcuda. A toolkit from PyPI has no stub for it, so there they need the driver.
set(unlinkable bake/driver_api lifecycle/every_context)
if(TARGET CUDA::cuda_driver)
  set(unlinkable "")
  list(APPEND environment "LIBRARY_PATH=$<TARGET_FILE_DIR:CUDA::cuda_driver>")
endif()
set(runner Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/case.py")

file(GLOB cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cases" cases/*/*)
foreach(case IN LISTS cases)
  cmake_path(REMOVE_EXTENSION case OUTPUT_VARIABLE name)
  set(paths "${CMAKE_CURRENT_SOURCE_DIR}/cases/${case}" "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(name MATCHES "^refused/")
    add_test(NAME ${name} COMMAND ${runner} build ${paths})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
    continue()
  endif()

  set(condition --needs-gpu)
  if((CUCTOR_LONG_TESTS OR name IN_LIST always_built) AND NOT name IN_LIST unlinkable)
    set(condition "")
  endif()
  add_test(NAME gpu.${name}.build COMMAND ${runner} build ${paths} ${condition})
  add_test(NAME gpu.${name} COMMAND ${runner} run ${paths} --needs-gpu)
  set_tests_properties(gpu.${name}.build gpu.${name} PROPERTIES
                       ENVIRONMENT "${environment}" LABELS gpu SKIP_RETURN_CODE 77)
  set_tests_properties(gpu.${name}.build PROPERTIES FIXTURES_SETUP ${name})
  set_tests_properties(gpu.${name} PROPERTIES FIXTURES_REQUIRED ${name} TIMEOUT 120)
endforeach()

add_test(NAME gpu.examples
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py")
set(built "${PROJECT_BINARY_DIR}/tests/build")
set_tests_properties(gpu.examples PROPERTIES
  ENVIRONMENT "EXAMPLES=${built}/Examples/build;PREFIX=${built}/Install/moved"
  FIXTURES_REQUIRED examples LABELS gpu SKIP_RETURN_CODE 77)
