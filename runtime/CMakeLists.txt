# Only the toolkit's headers are needed: the archive links to whichever CUDA runtime the user has.
if(SKBUILD)
  # pip has installed them for this build, unless it was told not to isolate it.
  find_path(CUDAToolkit_INCLUDE_DIRS cuda_runtime_api.h PATH_SUFFIXES nvidia/cu13/include
            NO_CACHE NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
endif()
if(NOT SKBUILD OR NOT CUDAToolkit_INCLUDE_DIRS)
  find_package(CUDAToolkit 12 REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
add_library(cuctor_runtime STATIC ${sources})
add_library(cuctor::runtime ALIAS cuctor_runtime)
cuctor_project_settings(cuctor_runtime)
set_target_properties(cuctor_runtime PROPERTIES
  OUTPUT_NAME cuctor
  EXPORT_NAME runtime
  # A generator expression keeps multi-config generators from adding a folder per configuration.
  ARCHIVE_OUTPUT_DIRECTORY "$<1:${cuctor_tree}/lib>"
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INTERPROCEDURAL_OPTIMIZATION OFF
  UNITY_BUILD OFF)
# Linkers do not apply --wrap reliably within LTO code.
target_compile_options(cuctor_runtime PRIVATE -fno-lto)
set(unloadable "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/src/platform/hide_std.h\"")
target_compile_options(cuctor_runtime PRIVATE ${unloadable})
target_include_directories(cuctor_runtime PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:lib/cuctor/include>")
target_include_directories(cuctor_runtime PRIVATE src)
target_include_directories(cuctor_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuctor_runtime INTERFACE ${CMAKE_DL_LIBS} pthread
                      "$<$<LINK_LANGUAGE:C>:stdc++>" "$<$<LINK_LANGUAGE:C>:m>")

# The link flags: a --wrap for each row of intercepted.def, and the symbols of link_flags.h.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/api/intercepted.def)
file(STRINGS src/api/intercepted.def link_flags REGEX "^CUCTOR_[A-Z_]+\\(")
list(TRANSFORM link_flags REPLACE "^CUCTOR_[A-Z_]+\\(([A-Za-z0-9_]+).*" "--wrap=\\1")
list(PREPEND link_flags
  --undefined=cuctor_runtime_v1
  --undefined=cuctor_operator_new
  --undefined=cuctor_module_init
  # Weak references do not pull in the static CUDA runtime, so name a function that does.
  --undefined=cudaRuntimeGetVersion
  --wrap=cuctor_needs_the_link_flags_printed_by_cuctor_libs)
list(JOIN link_flags "$<COMMA>" joined)
# Not as link options, which a static library does not pass on under the policies of CMake 3.16.
target_link_libraries(cuctor_runtime INTERFACE "-Wl$<COMMA>${joined}")

# The build tree is laid out like an installation, so that the tool finds these next to itself.
list(JOIN link_flags "\n" lines)
file(GENERATE OUTPUT "${cuctor_tree}/lib/cuctor/link-flags" CONTENT "${lines}\n")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*.h)
foreach(header IN LISTS headers)
  file(GENERATE OUTPUT "${cuctor_tree}/${header}" INPUT "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
endforeach()

add_subdirectory(link)
add_subdirectory(module)
