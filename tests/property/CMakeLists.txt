# The seeds are fixed. For others, set CUCTOR_SEED: `CUCTOR_SEED=1000 ctest -R ^property`.
# An even seed builds as C++17, an odd one as C++20.

function(add_property_test name property labels)
  add_test(NAME property.${name}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check.py" ${property}
                   "${CMAKE_CURRENT_BINARY_DIR}/${name}" ${ARGN})
  set_tests_properties(property.${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77)
endfunction()

add_property_test(verdicts verdicts "" --rounds 2 --cases 200)
add_property_test(values values "" --cases 150)
add_property_test(baked baked "")
add_property_test(on_gpu on_gpu gpu --cases 150)
foreach(property IN ITEMS verdicts values baked)
  add_property_test(${property}.long ${property} long --rounds 10 --cases 300)
endforeach()
add_property_test(on_gpu.long on_gpu "gpu;long" --rounds 6 --cases 200)

list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
string(REGEX REPLACE "^([0-9]+[af]?).*" "sm_\\1" architecture "${architecture}")
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
# The reference is nvcc's own host compiler, as compilers differ in their order of evaluation.
set(host_compiler g++)
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler "${CMAKE_CUDA_HOST_COMPILER}")
endif()

get_property(tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${tests} PROPERTY ENVIRONMENT
  "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}" "CUDAARCH=${architecture}"
  "CUDA_INCLUDE=${cuda_include}" "HOST_CXX=${host_compiler}"
  "STAND_IN=$<TARGET_FILE:cuctor_stand_in>" PYTHONDONTWRITEBYTECODE=1)
