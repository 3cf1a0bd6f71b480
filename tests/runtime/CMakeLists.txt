# One set of tests runs on the stand-in, on a GPU, and on the stand-in under the sanitizers.

set(runtime_dir "${PROJECT_SOURCE_DIR}/runtime")

# The code is linked into programs with different CUDA runtimes, and speed is not under test.
function(cuctor_runtime_test_settings target)
  cuctor_project_settings(${target})
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY None)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  target_include_directories(${target} PRIVATE
    "${runtime_dir}/include" "${runtime_dir}/src" "${PROJECT_SOURCE_DIR}/tests/stand_in")
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

function(cuctor_runtime_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  cuctor_runtime_test_settings(${name})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PUBLIC GTest::gtest)
endfunction()

cuctor_runtime_test_objects(runtime_fixture device_code.cu fixture.cpp)
cuctor_runtime_test_objects(runtime_cases
  code_test.cpp control_test.cpp deep_copy_test.cpp device_built_test.cpp followed_test.cpp
  lifecycle_test.cpp pointers_test.cpp routes_test.cpp streams_test.cpp updates_test.cpp)
cuctor_runtime_test_objects(runtime_on_stand_in on_stand_in.cpp)
cuctor_runtime_test_objects(runtime_on_gpu on_gpu.cpp)
cuctor_runtime_test_objects(runtime_simulation
  devices_test.cpp failing_calls_test.cpp loading_test.cpp plain_twins_test.cpp
  random_updates_test.cpp simulated_updates_test.cpp)
cuctor_runtime_test_objects(runtime_plugin_cases plugin_test.cpp)
target_precompile_headers(runtime_fixture PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<gtest/gtest.h$<ANGLE-R>>")
foreach(target IN ITEMS runtime_cases runtime_on_gpu runtime_simulation runtime_plugin_cases)
  target_precompile_headers(${target} REUSE_FROM runtime_fixture)
endforeach()

# Adds the program and the test `name` from libraries alone.
function(cuctor_runtime_test name)
  add_executable(${name} $<TARGET_OBJECTS:runtime_fixture>)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
  target_link_libraries(${name} PRIVATE GTest::gtest ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  if(name MATCHES "_gpu$")
    set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
  endif()
endfunction()

set(simulated runtime_cases runtime_simulation runtime_on_stand_in cuctor_stand_in)
cuctor_runtime_test(runtime_test ${simulated} cuctor::runtime)
cuctor_runtime_test(runtime_test_gpu runtime_cases runtime_on_gpu cuctor::runtime CUDA::cudart_static)

get_target_property(runtime_sources cuctor_runtime SOURCES)
get_target_property(runtime_libraries cuctor_runtime INTERFACE_LINK_LIBRARIES)
foreach(sanitizers IN ITEMS thread address,undefined)
  string(REPLACE "," "_" name "runtime_test_${sanitizers}")
  cuctor_runtime_test(${name} ${simulated} ${runtime_libraries})
  cuctor_runtime_test_settings(${name})
  target_sources(${name} PRIVATE ${runtime_sources})
  add_dependencies(${name} cuctor_runtime)
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
endforeach()

# Adds a test program and the two plug-ins that it loads, which are named after it.
function(cuctor_plugin_test name platform shared_cuda second_cuda)
  cuctor_runtime_test(${name} runtime_plugin_cases ${platform} cuctor::runtime ${shared_cuda})
  set(number 0)
  foreach(cuda IN ITEMS ${shared_cuda} ${second_cuda})
    math(EXPR number "${number} + 1")
    set(plugin ${name}_${number})
    add_library(${plugin} MODULE plugin.cu)
    cuctor_runtime_test_settings(${plugin})
    target_compile_definitions(${plugin} PRIVATE VALUE=${number} ${ARGN})
    target_link_libraries(${plugin} PRIVATE cuctor::runtime ${cuda})
    add_dependencies(${name} ${plugin})
  endforeach()
endfunction()

cuctor_plugin_test(runtime_plugins runtime_on_stand_in
  cuctor_stand_in_shared cuctor_stand_in_shared WITH_STAND_IN)
cuctor_plugin_test(runtime_plugins_gpu runtime_on_gpu CUDA::cudart CUDA::cudart_static)

set(link_flags "${cuctor_tree}/lib/cuctor/link-flags")
add_test(NAME runtime_covers_the_toolkit
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_coverage.py"
          "${CMAKE_CUDA_COMPILER}" "${link_flags}")
add_test(NAME runtime_links
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_links" "${CMAKE_CUDA_COMPILER}" "${cuctor_tree}"
          $<TARGET_FILE:cuctor_stand_in>)

add_subdirectory(../benchmarks/runtime benchmark)
