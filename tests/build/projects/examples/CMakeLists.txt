# All the examples in one build, which saves detecting the compilers for each.
cmake_minimum_required(VERSION 3.25)
project(examples LANGUAGES C CXX CUDA)

set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
file(GLOB examples RELATIVE "${EXAMPLES}" "${EXAMPLES}/*/CMakeLists.txt")
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH example)
  add_subdirectory("${EXAMPLES}/${example}" ${example})
endforeach()
