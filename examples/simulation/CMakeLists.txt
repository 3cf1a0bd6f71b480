cmake_minimum_required(VERSION 3.25)
project(simulation LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(simulation main.cu)
cuctor_target(simulation)

configure_file(settings.txt settings.txt COPYONLY)
