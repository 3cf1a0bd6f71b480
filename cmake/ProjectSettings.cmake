# Settings for cuctor's own targets. Nothing here reaches a parent project.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# FindCUDAToolkit in CMake 3.25.1, which Debian 12 has, fails on a toolkit without nvToolsExt while
# marking that library deprecated. It does so only for projects that say they require 3.25.
if(CMAKE_VERSION VERSION_LESS 3.26)
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
endif()

# Where bin/, include/ and lib/ are laid out as in an installation: one such tree per configuration.
get_property(cuctor_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(cuctor_multi_config)
  set(cuctor_tree "${PROJECT_BINARY_DIR}/$<CONFIG>")
else()
  set(cuctor_tree "${PROJECT_BINARY_DIR}")
endif()

# Gives a target the project's language level and warnings.
function(cuctor_project_settings target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    COMPILE_WARNING_AS_ERROR ${CUCTOR_WARNINGS_AS_ERRORS})
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
    # When optimizing, g++ 12 gives this for the clean-up code of nested aggregates, wrongly.
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>")
endfunction()
