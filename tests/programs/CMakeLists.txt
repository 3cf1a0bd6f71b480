# The seeds are fixed. For others, set CUCTOR_SEED: `CUCTOR_SEED=1000 ctest -R ^programs`.

function(add_programs_test name labels)
  add_test(NAME programs.${name}
           COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check.py"
                   --failures "${CMAKE_CURRENT_BINARY_DIR}/${name}" ${ARGN})
  set_tests_properties(programs.${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77)
endfunction()

set(stand_in --stand-in "$<TARGET_FILE:cuctor_stand_in>")
add_programs_test(stand_in "" ${stand_in} --programs 64 --jobs 2)
add_programs_test(on_gpu gpu --gpu --programs 200)
add_programs_test(stand_in.long long ${stand_in} --programs 600)
add_programs_test(on_gpu.long "gpu;long" --gpu --programs 2000)
add_programs_test(generator.long long --plain --programs 300)
add_test(NAME programs.advice
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/advice.py"
                 "$<TARGET_FILE:cuctor>" "${CMAKE_CUDA_COMPILER}")
add_test(NAME programs.plain_files
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/plain_files/check" "${CMAKE_CUDA_COMPILER}"
                 "${cuctor_tree}" "$<TARGET_FILE:cuctor_stand_in>")
set_tests_properties(programs.stand_in PROPERTIES PROCESSORS 2)

list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
string(REGEX REPLACE "^([0-9]+[af]?).*" "sm_\\1" architecture "${architecture}")
set(environment "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}"
                "CUDAARCH=${architecture}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND environment "HOST_CXX=${CMAKE_CUDA_HOST_COMPILER}")
endif()
get_property(tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${tests} PROPERTY ENVIRONMENT ${environment})
