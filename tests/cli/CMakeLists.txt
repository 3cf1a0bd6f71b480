set(environment "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}"
                "CMAKE=${CMAKE_COMMAND}" "CUCTOR_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/header_cache")
include(../Clang.cmake)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
list(TRANSFORM modules REPLACE "^test_(.*)\\.py$" "\\1")
foreach(module IN LISTS modules)
  add_test(NAME cli.${module} COMMAND Python3::Interpreter -B -m unittest test_${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(cli.${module} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
