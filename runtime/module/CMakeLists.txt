# cuctor_module_init and cuctor_module_fini: a shared library for any language to load, and a member
# of the static runtime too. Neither links to the driver, which the caller has loaded already.

add_library(cuctor_module_objects OBJECT module.cpp)
cuctor_project_settings(cuctor_module_objects)
set_target_properties(cuctor_module_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(cuctor_module_objects PRIVATE ${unloadable})
target_include_directories(cuctor_module_objects PRIVATE ../include)
target_include_directories(cuctor_module_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_sources(cuctor_runtime PRIVATE $<TARGET_OBJECTS:cuctor_module_objects>)

add_library(cuctor_module SHARED $<TARGET_OBJECTS:cuctor_module_objects>)
add_library(cuctor::module ALIAS cuctor_module)
set_target_properties(cuctor_module PROPERTIES
  EXPORT_NAME module LIBRARY_OUTPUT_DIRECTORY "$<1:${cuctor_tree}/lib>")
target_include_directories(cuctor_module INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>"
  "$<INSTALL_INTERFACE:lib/cuctor/include>")
target_link_libraries(cuctor_module PRIVATE ${CMAKE_DL_LIBS})
