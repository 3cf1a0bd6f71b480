cmake_minimum_required(VERSION 3.25)
project(nvrtc LANGUAGES CUDA)

find_package(cuctor REQUIRED)

add_custom_command(
  OUTPUT smooth.baked.cu
  COMMAND cuctor::cuctor --device-only --bake "${CMAKE_CURRENT_SOURCE_DIR}/smooth.cu"
          -o smooth.baked.cu --nvcc "${CMAKE_CUDA_COMPILER}"
  DEPENDS smooth.cu cuctor::cuctor
  VERBATIM)
add_custom_target(smooth ALL DEPENDS smooth.baked.cu)
