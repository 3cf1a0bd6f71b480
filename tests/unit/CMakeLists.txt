file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
cuctor_project_settings(unit_tests)
# Speed is not under test, and the tests build in half the time without the optimizer.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE
  "NVCC=\"${CMAKE_CUDA_COMPILER}\"" "RUNTIME_INCLUDE=\"${PROJECT_SOURCE_DIR}/runtime/include\"")
target_link_libraries(unit_tests PRIVATE cuctor_driver GTest::gtest_main)
add_test(NAME unit COMMAND unit_tests)
