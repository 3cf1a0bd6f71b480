# Each test builds a real project against an installation that has been moved.

set(CUCTOR_NEWEST_CMAKE "" CACHE FILEPATH "A second CMake to test with")
get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)

# add_build_test(<module.Class> [NEWEST] [GENERATOR <generator>] [FUNCTION <function>])
function(add_build_test case)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NEWEST" "GENERATOR;FUNCTION" "")
  string(REGEX REPLACE "^[a-z_]+\\." "" name "${case}")
  string(JOIN "." name ${name} ${arg_FUNCTION} ${arg_GENERATOR})
  string(REGEX REPLACE "[ -]" "" name "${name}")
  set(cmake "${CMAKE_COMMAND}")
  if(arg_NEWEST)
    string(APPEND name .newest)
    set(cmake "${CUCTOR_NEWEST_CMAKE}")
  endif()
  if(NOT arg_GENERATOR)
    set(arg_GENERATOR Ninja)
  endif()
  if(NOT arg_FUNCTION)
    set(arg_FUNCTION cuctor_target)
  endif()

  add_test(NAME build.${name} COMMAND Python3::Interpreter -B -m unittest ${case}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST build.${name} PROPERTY ENVIRONMENT
    "CUCTOR_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/header_cache"
    "CUDACXX=${CMAKE_CUDA_COMPILER}"
    "CXX=${CMAKE_CXX_COMPILER}"
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/gpu"
    "TEST_BUILD_TREE=${PROJECT_BINARY_DIR}"
    "TEST_CMAKE=${cmake}"
    "TEST_CONFIG=$<CONFIG>"
    "TEST_CUDART=${cudart}"
    "TEST_FUNCTION=${arg_FUNCTION}"
    "TEST_GENERATOR=${arg_GENERATOR}"
    "TEST_LLVM_CONFIG=${CUCTOR_LLVM_CONFIG}"
    "TEST_PREFIX=${CMAKE_CURRENT_BINARY_DIR}/Install/moved"
    "TEST_WORK=${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set_tests_properties(build.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\ntest skipped: ")
  if(name STREQUAL "Install")
    set_tests_properties(build.${name} PROPERTIES FIXTURES_SETUP installation)
  else()
    set_tests_properties(build.${name} PROPERTIES FIXTURES_REQUIRED installation)
  endif()
endfunction()

foreach(case IN ITEMS Install Examples Make Meson PkgConfig Packages)
  add_build_test(test_install.${case})
endforeach()
set_tests_properties(build.Examples PROPERTIES FIXTURES_SETUP examples)
add_build_test(test_caches.CcacheWithoutCMake)
add_build_test(test_caches.Sccache)
add_build_test(test_docs.Docs)
add_build_test(test_setup.Setup)
add_build_test(test_subproject.Subproject.test_add_subdirectory GENERATOR "Unix Makefiles")
add_build_test(test_subproject.Subproject.test_fetch_content)
add_build_test(test_wheel.Wheel)
add_build_test(test_targets.Clang)
add_build_test(test_targets.Consumers)
add_build_test(test_targets.Misuse)

foreach(function IN ITEMS cuctor_target cuctor_generate)
  foreach(generator IN ITEMS "Unix Makefiles" Ninja "Ninja Multi-Config")
    set(choice FUNCTION ${function} GENERATOR "${generator}")
    add_build_test(test_targets.Targets ${choice})
    if(CUCTOR_NEWEST_CMAKE)
      add_build_test(test_targets.Targets NEWEST ${choice})
    endif()
    if(NOT generator MATCHES "Multi-Config")
      add_build_test(test_rebuilds.Rebuilds ${choice})
      add_build_test(test_rebuilds.MoreRebuilds ${choice})
    endif()
  endforeach()
  foreach(case IN ITEMS test_caches.Ccache test_rebuilds.FullDisk test_rebuilds.Killed)
    add_build_test(${case} FUNCTION ${function})
  endforeach()
endforeach()
