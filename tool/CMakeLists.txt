# The tool is three libraries and a thin main. Only the analysis includes Clang's AST, whose headers
# take long to compile; the steps before and after it build and test without them.

find_package(Threads REQUIRED)

# A library compiles fastest as one piece, which reads LLVM's headers once. Build types other than
# Release are for editing, and keep the files apart.
set(in_one_piece OFF)
if(CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT PROJECT_IS_TOP_LEVEL)
  set(in_one_piece ON)
endif()

# cuctor_tool_library(<name> <folder>...)
function(cuctor_tool_library name)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  cuctor_project_settings(${name})
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC cuctor_clang Threads::Threads)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${in_one_piece} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

cuctor_tool_library(cuctor_core bake cache generate model plan scan support toolchain)

cuctor_tool_library(cuctor_analysis analysis)
target_link_libraries(cuctor_analysis PUBLIC cuctor_core)
if(NOT in_one_piece)
  target_precompile_headers(cuctor_analysis PRIVATE src/analysis/source/clang.h)
endif()

cuctor_tool_library(cuctor_driver driver)
target_link_libraries(cuctor_driver PUBLIC cuctor_analysis)
cuctor_option_table(cuctor_driver src/driver/options.td options.inc)

add_executable(cuctor src/main.cpp)
cuctor_project_settings(cuctor)
target_compile_definitions(cuctor PRIVATE CUCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuctor PRIVATE cuctor_driver)
set_target_properties(cuctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuctor_tree}/bin")
# The command's own folder, as in an installation.
set(private "${cuctor_tree}/lib/cuctor")
foreach(file IN ITEMS editor/clangd.h editor/clangd.yaml)
  file(GENERATE OUTPUT "${private}/${file}" INPUT "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
endforeach()
add_custom_command(TARGET cuctor POST_BUILD VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${private}/include" "${private}/lib"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ../../../include/cuctor "${private}/include/cuctor"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ../../libcuctor.a "${private}/lib/libcuctor.a")
# The command links programs with the runtime.
add_dependencies(cuctor cuctor_runtime)
