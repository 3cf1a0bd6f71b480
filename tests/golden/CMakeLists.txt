# scripts/update-goldens rewrites expected/.

set(runner Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/golden.py")
set(work "${CMAKE_CURRENT_BINARY_DIR}/programs")

list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
string(REGEX REPLACE "^([0-9]+[af]?).*" "sm_\\1" architecture "${architecture}")

cuctor_add_goldens(golden.check FIXTURES fixtures GOLDENS expected FLAGS -arch=${architecture})

function(add_gpu_run name)
  add_test(NAME golden.${name}.run COMMAND ${runner} run ${name} "${work}")
  set_tests_properties(golden.${name} PROPERTIES FIXTURES_SETUP golden.${name})
  set_tests_properties(golden.${name}.run PROPERTIES
                       FIXTURES_REQUIRED golden.${name} LABELS "gpu;${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

file(GLOB goldens CONFIGURE_DEPENDS expected/*.cu)
foreach(golden IN LISTS goldens)
  cmake_path(GET golden STEM name)
  add_test(NAME golden.${name} COMMAND ${runner} build ${name} "${work}")
  add_gpu_run(${name})
endforeach()

add_test(NAME golden.output
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_output.py")

file(MAKE_DIRECTORY "${work}")
add_test(NAME golden.libraries
         COMMAND cuctor --wrap "${CMAKE_CUDA_COMPILER}" -arch=${architecture}
                 "${CMAKE_CURRENT_SOURCE_DIR}/libraries.cu" -o "${work}/libraries")
set_tests_properties(golden.libraries PROPERTIES LABELS long)
add_gpu_run(libraries long)

get_property(tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${tests} PROPERTY ENVIRONMENT
  "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}" "CUDAARCH=${architecture}"
  "STAND_IN=$<TARGET_FILE:cuctor_stand_in>" PYTHONDONTWRITEBYTECODE=1)
