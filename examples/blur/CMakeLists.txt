cmake_minimum_required(VERSION 3.25)
project(blur LANGUAGES CUDA)

find_package(cuctor REQUIRED)

add_executable(blur main.cu)
cuctor_target(blur BAKE)
