find_package(cuctor REQUIRED)

add_executable(separable defines.cu declares.cu)
set_target_properties(separable PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
target_include_directories(separable PRIVATE ../include)
# The form without keywords, which cannot be mixed with the other.
target_link_libraries(separable m)
