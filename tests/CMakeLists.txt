# `native` would need a GPU at configure time. This code carries PTX, so it runs on later GPUs too.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "GPU architectures that the tests are built for")
endif()
enable_language(C CUDA)

option(CUCTOR_LONG_TESTS "Add the tests that take too long for every change" OFF)

find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

set(suites stand_in runtime)
if(CUCTOR_BUILD_TOOL)
  list(APPEND suites unit golden property programs cli cache build gpu)
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
