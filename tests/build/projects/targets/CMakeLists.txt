# Every kind of target, and every way in which a flag can reach a source. FUNCTION says whether
# cuctor_target() or cuctor_generate() is under test.
cmake_minimum_required(VERSION 3.25)
project(targets LANGUAGES CXX CUDA)

# Finds the package, so that it is used here outside the directory that found it.
add_subdirectory("sub dir")

function(use_cuctor target)
  if(FUNCTION STREQUAL "cuctor_target")
    cuctor_target(${target})
  else()
    cuctor_generate(generated TARGET ${target} SOURCES ${ARGN})
  endif()
endfunction()

use_cuctor(separable "sub dir/defines.cu" "sub dir/declares.cu")

# Equal file names, with flags and a launcher that come after the call.
add_library(static_part STATIC one/part.cu two/part.cu)
use_cuctor(static_part one/part.cu two/part.cu)
target_include_directories(static_part PRIVATE include)
target_compile_definitions(static_part PRIVATE WITH_TWO)
target_compile_options(static_part PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-DREAD=read_static;-DVALUE=$<IF:$<CONFIG:Release>,10,-10>>")
set_source_files_properties(two/part.cu PROPERTIES
  COMPILE_DEFINITIONS PER_SOURCE=1 COMPILE_OPTIONS -DPER_SOURCE_OPTION=2 COMPILE_FLAGS -DFLAG=4)
set_target_properties(static_part PROPERTIES
  CUDA_COMPILER_LAUNCHER "env;LC_ALL=C")

# The same source again, with flags from a usage requirement.
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE include)
target_compile_definitions(settings INTERFACE READ=read_shared VALUE=20)
add_library(shared_part SHARED one/part.cu)
target_link_libraries(shared_part PRIVATE settings)
use_cuctor(shared_part one/part.cu)

# A generated source that includes a generated header.
add_custom_command(OUTPUT made.cu VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/made.cu.in" made.cu)
add_custom_command(OUTPUT made.h VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E sleep 0.5  # So that a missing dependency shows.
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/made.h.in" made.h)
add_library(object_part OBJECT made.cu made.h)
target_include_directories(object_part PRIVATE include)
use_cuctor(object_part made.cu)

add_library(module_part MODULE one/part.cu)
target_include_directories(module_part PRIVATE include)
target_compile_definitions(module_part PRIVATE READ=read_module VALUE=40)
set_target_properties(module_part PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
use_cuctor(module_part one/part.cu)

# Consumers that know nothing of cuctor, one for each kind so that none links on another's behalf.
foreach(kind IN ITEMS static shared object)
  add_executable(uses_${kind} consumer.cpp)
  target_compile_definitions(uses_${kind} PRIVATE READ=read_${kind})
  target_link_libraries(uses_${kind} ${kind}_part)
endforeach()
add_executable(uses_module loader.cpp)
target_compile_definitions(uses_module PRIVATE "MODULE=\"$<TARGET_FILE:module_part>\"")
target_link_libraries(uses_module ${CMAKE_DL_LIBS})
