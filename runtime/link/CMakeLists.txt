# The linker loads this, so it takes no part in a sanitized or instrumented build.
add_library(cuctor_link_plugin MODULE
  plugin.cpp command_line.cpp elf_input.cpp lto_inputs.cpp other_plugin.cpp table_object.cpp
  wrapper_chains.cpp)
cuctor_project_settings(cuctor_link_plugin)
set_target_properties(cuctor_link_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME link-plugin LIBRARY_OUTPUT_DIRECTORY "$<1:${cuctor_tree}/lib/cuctor>"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(cuctor_link_plugin PRIVATE -fno-sanitize=all)
target_link_options(cuctor_link_plugin PRIVATE -fno-sanitize=all)
target_link_libraries(cuctor_link_plugin PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cuctor_runtime cuctor_link_plugin)

add_library(cuctor_all_seen OBJECT all_seen.cpp)
cuctor_project_settings(cuctor_all_seen)
set_target_properties(cuctor_all_seen PROPERTIES
  POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(cuctor_all_seen PRIVATE -fno-sanitize=all -fno-lto)
add_dependencies(cuctor_link_plugin cuctor_all_seen)
add_custom_command(TARGET cuctor_link_plugin POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:cuctor_all_seen>
          "${cuctor_tree}/lib/cuctor/all-seen.o")

# CMake puts such an item on the command line as it is, so the path needs quotes.
target_link_libraries(cuctor_runtime INTERFACE
  "$<BUILD_INTERFACE:-Xlinker \"--plugin=${cuctor_tree}/lib/cuctor/link-plugin.so\">"
  "$<INSTALL_INTERFACE:-Xlinker \"--plugin=$<INSTALL_PREFIX>/lib/cuctor/link-plugin.so\">")
