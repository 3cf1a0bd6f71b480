# The package that find_package(cuctor) loads: the targets cuctor::cuctor and cuctor::runtime, and
# the functions cuctor_target(), cuctor_generate() and cuctor_add_goldens().

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(cuctor_FOUND FALSE)
  set(cuctor_NOT_FOUND_MESSAGE "cuctor needs CMake 3.25 or later; this is ${CMAKE_VERSION}")
  return()
endif()

if(NOT TARGET cuctor::runtime)
  include("${CMAKE_CURRENT_LIST_DIR}/cuctorTargets.cmake")
  # The functions accept a target from any directory, so these must be visible in all of them.
  set_target_properties(cuctor::cuctor cuctor::runtime cuctor::module
                        PROPERTIES IMPORTED_GLOBAL TRUE)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cuctorFunctions.cmake")
