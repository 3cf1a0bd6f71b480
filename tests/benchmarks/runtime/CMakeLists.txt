add_executable(runtime_benchmark
  deep_copy.cu host.cpp launch.cu main.cpp parallel.cu update.cu upload.cu)
cuctor_project_settings(runtime_benchmark)
set_target_properties(runtime_benchmark PROPERTIES
  CUDA_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
target_link_libraries(runtime_benchmark PRIVATE cuctor::runtime CUDA::cudart_static)
