cmake_minimum_required(VERSION 3.25)
project(small LANGUAGES CXX CUDA)

find_package(cuctor REQUIRED)

add_executable(app main.cu plain.cu)
target_include_directories(app PRIVATE ${HEADERS} include)
set_source_files_properties(main.cu PROPERTIES COMPILE_DEFINITIONS "${DEFINITION}")
if(FUNCTION STREQUAL "cuctor_generate")
  cuctor_generate(generated TARGET app SOURCES main.cu plain.cu ${OPTIONS})
else()
  cuctor_target(app ${OPTIONS})
endif()
