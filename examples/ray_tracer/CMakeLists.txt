cmake_minimum_required(VERSION 3.25)
project(ray_tracer LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(ray_tracer main.cu)
cuctor_target(ray_tracer)

# The same scene as plain C++, which is the reference for what the GPU must draw.
add_executable(ray_tracer_cpu main_cpu.cpp)
