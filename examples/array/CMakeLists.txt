cmake_minimum_required(VERSION 3.25)
project(array LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(array main.cu)
cuctor_target(array)
