cmake_minimum_required(VERSION 3.25)
project(monte_carlo LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(monte_carlo main.cu)
cuctor_target(monte_carlo)
