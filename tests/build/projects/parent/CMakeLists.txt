# Has cuctor as a subproject, from the git URL REPOSITORY or else from the folder CHECKOUT.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX CUDA)
enable_testing()

get_cmake_property(settings VARIABLES)
list(FILTER settings INCLUDE REGEX "^(CMAKE|BUILD)_")
foreach(setting IN LISTS settings)
  set(before_${setting} "${${setting}}")
endforeach()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(cuctor GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(cuctor)
else()
  add_subdirectory("${CHECKOUT}" cuctor)
endif()

foreach(setting IN LISTS settings)
  if(NOT "${${setting}}" STREQUAL "${before_${setting}}" AND NOT setting MATCHES "^CMAKE_MATCH_")
    message(SEND_ERROR "cuctor changed ${setting} to '${${setting}}'")
  endif()
endforeach()

add_executable(array main.cu)
cuctor_target(array)
install(TARGETS array)
