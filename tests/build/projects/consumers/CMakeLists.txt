# Programs that know nothing of cuctor, in a project with old policies and no C++.
cmake_minimum_required(VERSION 3.16)
project(consumers LANGUAGES C CUDA)
find_package(cuctor REQUIRED)

add_library(part STATIC part.cu)
set_target_properties(part PROPERTIES POSITION_INDEPENDENT_CODE ON)
cuctor_target(part OPTIONS --bake-timeout 20 --list)

add_library(middle STATIC middle.c)
target_link_libraries(middle PRIVATE part)
add_executable(through_static main.c)
target_link_libraries(through_static PRIVATE middle)

add_library(shared_part SHARED part.cu)
cuctor_target(shared_part)
add_executable(through_shared main.c middle.c)
target_link_libraries(through_shared PRIVATE shared_part)
target_compile_definitions(through_shared PRIVATE WITH_HEADER)

find_package(PkgConfig REQUIRED)
pkg_check_modules(runtime REQUIRED IMPORTED_TARGET cuctor)
add_executable(through_pkg_config main.c middle.c part.cu)
set_target_properties(through_pkg_config PROPERTIES CUDA_COMPILER_LAUNCHER "${runtime_PREFIX}/bin/cuctor;--wrap")
target_link_libraries(through_pkg_config PRIVATE PkgConfig::runtime)
