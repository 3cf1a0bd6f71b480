# The tool is three libraries and a thin main. Only the analysis includes Clang's AST, whose headers
# take long to compile; the steps before and after it build and test without them.

find_package(Threads REQUIRED)

function(cuctor_tool_library name)
  list(TRANSFORM ARGN PREPEND src/)
  add_library(${name} STATIC ${ARGN})
  cuctor_project_settings(${name})
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC cuctor_clang Threads::Threads)
  # A parent project builds the tool once and never edits it, which is fastest in few large pieces.
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

cuctor_tool_library(cuctor_core
  bake/bake.cpp
  bake/probe.cpp
  cache/cache.cpp
  cache/observed_files.cpp
  findings/object.cpp
  findings/sources.cpp
  generate/copies.cpp
  generate/editor.cpp
  generate/function_scope.cpp
  generate/generate.cpp
  generate/module.cpp
  generate/namespace_scope.cpp
  generate/snippets.cpp
  generate/spelling.cpp
  generate/templates.cpp
  generate/writer.cpp
  nvcc/command.cpp
  nvcc/database.cpp
  nvcc/options.cpp
  nvcc/passes.cpp
  nvcc/refusals.cpp
  plan/baking.cpp
  plan/candidates.cpp
  plan/checks.cpp
  plan/in_function.cpp
  plan/plan.cpp
  plan/sides.cpp
  support/depfile.cpp
  support/diagnostic.cpp
  support/diff.cpp
  support/files.cpp
  support/heap.cpp
  support/process.cpp)

cuctor_tool_library(cuctor_analysis
  analysis/access.cpp
  analysis/analyze.cpp
  analysis/census.cpp
  analysis/constants.cpp
  analysis/declarations.cpp
  analysis/demand.cpp
  analysis/errors.cpp
  analysis/folding.cpp
  analysis/forecast.cpp
  analysis/function_scope.cpp
  analysis/input_limits.cpp
  analysis/names.cpp
  analysis/objects.cpp
  analysis/outline.cpp
  analysis/own_address.cpp
  analysis/parse.cpp
  analysis/pass.cpp
  analysis/preamble.cpp
  analysis/purity.cpp
  analysis/reach.cpp
  analysis/reader.cpp
  analysis/relevance.cpp
  analysis/resource_directory.cpp
  analysis/shapes.cpp
  analysis/source_map.cpp
  analysis/spaces.cpp
  analysis/split.cpp
  analysis/summary.cpp
  analysis/tokens.cpp
  analysis/uses.cpp
  analysis/value_bits.cpp
  analysis/verdict.cpp
  analysis/view.cpp)
target_link_libraries(cuctor_analysis PUBLIC cuctor_core)
if(PROJECT_IS_TOP_LEVEL)
  target_precompile_headers(cuctor_analysis PRIVATE src/analysis/clang.h)
endif()

cuctor_tool_library(cuctor_driver
  driver/compiler_cache.cpp
  driver/installation.cpp
  driver/listing.cpp
  driver/options.cpp
  driver/rewrite.cpp
  driver/standalone.cpp
  driver/verdict.cpp
  driver/workspace.cpp
  driver/wrapper.cpp)
target_link_libraries(cuctor_driver PUBLIC cuctor_analysis)

add_executable(cuctor src/main.cpp)
cuctor_project_settings(cuctor)
target_compile_definitions(cuctor PRIVATE CUCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuctor PRIVATE cuctor_driver)
set_target_properties(cuctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuctor_tree}/bin")
cuctor_optimize_with_bolt(cuctor "${CMAKE_CURRENT_SOURCE_DIR}/training.cu")
# The command links programs with the runtime.
add_dependencies(cuctor cuctor_runtime)
