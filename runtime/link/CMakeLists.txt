# The linker loads this, so it takes no part in a sanitized or instrumented build.
add_library(cuctor_link_plugin MODULE plugin.cpp elf_input.cpp other_plugin.cpp table_object.cpp)
cuctor_project_settings(cuctor_link_plugin)
set_target_properties(cuctor_link_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME link-plugin LIBRARY_OUTPUT_DIRECTORY "$<1:${cuctor_tree}/lib/cuctor>"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(cuctor_link_plugin PRIVATE -fno-sanitize=all)
target_link_options(cuctor_link_plugin PRIVATE -fno-sanitize=all)
target_link_libraries(cuctor_link_plugin PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cuctor_runtime cuctor_link_plugin)

# CMake puts such an item on the command line as it is, so the path needs quotes.
target_link_libraries(cuctor_runtime INTERFACE
  "$<BUILD_INTERFACE:-Xlinker \"--plugin=${cuctor_tree}/lib/cuctor/link-plugin.so\">"
  "$<INSTALL_INTERFACE:-Xlinker \"--plugin=$<INSTALL_PREFIX>/lib/cuctor/link-plugin.so\">")
