# Link one of these in place of the CUDA runtime: `nvcc -cudart none`, or CUDA_RUNTIME_LIBRARY None.
add_library(cuctor_stand_in_objects OBJECT
  device_api.cpp driver_api.cpp machine.cpp module_api.cpp stream_api.cpp)
cuctor_project_settings(cuctor_stand_in_objects)
set_target_properties(cuctor_stand_in_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(cuctor_stand_in_objects PRIVATE -O0 -fno-lto)
target_include_directories(cuctor_stand_in_objects PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(cuctor_stand_in_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

add_library(cuctor_stand_in STATIC)
target_link_libraries(cuctor_stand_in PUBLIC cuctor_stand_in_objects)

# For tests in which several binaries must see the same devices.
add_library(cuctor_stand_in_shared SHARED)
target_link_libraries(cuctor_stand_in_shared PUBLIC cuctor_stand_in_objects)
