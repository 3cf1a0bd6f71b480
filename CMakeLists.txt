cmake_minimum_required(VERSION 3.25)
project(cuctor VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Constructors for CUDA __constant__ and __device__ objects")

option(CUCTOR_BUILD_TOOL "Build the cuctor command (needs Clang 22)" ON)
option(CUCTOR_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CUCTOR_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/ProjectSettings.cmake)

add_subdirectory(runtime)
if(CUCTOR_BUILD_TOOL)
  include(cmake/Clang.cmake)
  add_subdirectory(tool)
endif()
if(CUCTOR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
