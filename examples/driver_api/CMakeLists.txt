cmake_minimum_required(VERSION 3.25)
project(driver_api LANGUAGES C CUDA)

find_package(cuctor REQUIRED)

set(GPU_ARCHITECTURE native CACHE STRING "The GPU that the cubin is for, such as sm_90")
add_custom_command(
  OUTPUT module.cubin
  COMMAND cuctor::cuctor --wrap "${CMAKE_CUDA_COMPILER}" -cubin -arch=${GPU_ARCHITECTURE}
          "${CMAKE_CURRENT_SOURCE_DIR}/module.cu" -o module.cubin
  DEPENDS module.cu cuctor::cuctor
  VERBATIM)
add_custom_target(module ALL DEPENDS module.cubin)

find_library(CUDA_DRIVER cuda HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
if(CUDA_DRIVER)
  add_executable(driver_api main.c)
  target_include_directories(driver_api SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(driver_api PRIVATE cuctor::module "${CUDA_DRIVER}")
else()
  message(STATUS "libcuda was not found, so the C host is not built")
endif()
