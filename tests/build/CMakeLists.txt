# Each test builds a real project against an installation that has been moved.

set(CUCTOR_NEWEST_CMAKE "" CACHE FILEPATH "A second CMake for the long tests")
get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)

# add_build_test(<module.Class> [LONG] [NEWEST] [GENERATOR <generator>] [FUNCTION <function>])
function(add_build_test case)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LONG;NEWEST" "GENERATOR;FUNCTION" "")
  if(arg_LONG AND NOT CUCTOR_LONG_TESTS)
    return()
  endif()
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
  if(arg_LONG)
    set_tests_properties(build.${name} PROPERTIES LABELS long TIMEOUT 3600)
  endif()
endfunction()

foreach(case IN ITEMS Install Examples Make PkgConfig Packages)
  add_build_test(test_install.${case})
endforeach()
set_tests_properties(build.Examples PROPERTIES FIXTURES_SETUP examples)
add_build_test(test_caches.Ccache)
add_build_test(test_caches.PrefixMap)
add_build_test(test_docs.Docs)
add_build_test(test_setup.Setup)
add_build_test(test_subproject.Subproject.test_configure)
add_build_test(test_targets.Misuse)

add_build_test(test_caches.Sccache LONG)
add_build_test(test_subproject.Subproject.test_add_subdirectory LONG GENERATOR "Unix Makefiles")
add_build_test(test_subproject.Subproject.test_fetch_content LONG)

# The ordinary tests take each function, and each generator, at least once.
set(ordinary
  "Targets cuctor_target Unix Makefiles" "Targets cuctor_generate Ninja Multi-Config"
  "Rebuilds cuctor_target Ninja" "Rebuilds cuctor_generate Unix Makefiles")
foreach(function IN ITEMS cuctor_target cuctor_generate)
  foreach(generator IN ITEMS "Unix Makefiles" Ninja "Ninja Multi-Config")
    set(cases test_targets.Targets)
    if(NOT generator MATCHES "Multi-Config")
      list(APPEND cases test_rebuilds.Rebuilds test_rebuilds.MoreRebuilds)
    endif()
    foreach(case IN LISTS cases)
      string(REGEX REPLACE ".*\\." "" class ${case})
      set(long LONG)
      if("${class} ${function} ${generator}" IN_LIST ordinary)
        set(long "")
      endif()
      add_build_test(${case} ${long} FUNCTION ${function} GENERATOR "${generator}")
    endforeach()
    if(CUCTOR_NEWEST_CMAKE)
      add_build_test(test_targets.Targets LONG NEWEST FUNCTION ${function} GENERATOR "${generator}")
    endif()
  endforeach()
  add_build_test(test_rebuilds.FullDisk LONG FUNCTION ${function})
  add_build_test(test_rebuilds.Killed LONG FUNCTION ${function})
endforeach()
add_build_test(test_caches.Ccache LONG FUNCTION cuctor_generate)
