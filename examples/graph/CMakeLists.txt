cmake_minimum_required(VERSION 3.25)
project(graph LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(graph main.cu)
cuctor_target(graph)
