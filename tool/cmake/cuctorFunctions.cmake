# cuctor_target(), the other functions, and what they have in common.

include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

include("${CMAKE_CURRENT_LIST_DIR}/cuctorGenerate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuctorGoldens.cmake")

# cuctor_target(<target> [BAKE] [SHARED] [OPTIONS <option>...])
#
# Runs each of the target's CUDA compiles through cuctor, and links the runtime.
function(cuctor_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BAKE;SHARED" "" "OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuctor_target: unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  _cuctor_attach(cuctor_target target)

  _cuctor_collect_options(options)
  if(options)
    set_property(TARGET ${target} APPEND PROPERTY _CUCTOR_OPTIONS ${options})
    # Makefiles recompile when a flag changes, but not when the launcher does.
    string(MD5 digest "${options}")
    target_compile_definitions(${target} PRIVATE
                               "$<$<COMPILE_LANGUAGE:CUDA>:CUCTOR_DETAIL_OPTIONS_${digest}>")
  endif()
endfunction()

# The command's options, from the caller's parsed arguments.
function(_cuctor_collect_options result)
  set(options ${arg_OPTIONS})
  if(arg_BAKE)
    list(APPEND options --bake)
  endif()
  if(arg_SHARED)
    list(APPEND options --shared)
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# A launcher is the one place that sees the exact command. Any that the project set stays behind
# cuctor, where a cache sees the rewritten source.
function(_cuctor_target_finish target)
  get_property(options TARGET ${target} PROPERTY _CUCTOR_OPTIONS)
  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER
               "$<TARGET_FILE:cuctor::cuctor>" --keep ${options} --wrap ${launcher})
endfunction()

# Checks the target that `target_variable` names and resolves an alias there. The first time, it
# links the runtime, and has _<caller>_finish(<target>) run once the whole project has been read,
# so that it makes no difference what is set before the call and what after.
function(_cuctor_attach caller target_variable)
  set(target "${${target_variable}}")
  _cuctor_check_target(${caller} "${target}")
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
    set(${target_variable} ${target} PARENT_SCOPE)
  endif()

  get_target_property(earlier ${target} _CUCTOR_ATTACHED_BY)
  if(earlier STREQUAL caller)
    return()
  elseif(earlier)
    message(FATAL_ERROR "${caller}: '${target}' already uses ${earlier}(); choose one of the two")
  endif()
  set_property(TARGET ${target} PROPERTY _CUCTOR_ATTACHED_BY ${caller})

  # Not target_link_libraries(), which would force its keyword form on the project's own calls.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES cuctor::runtime)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|SHARED|OBJECT)_LIBRARY$")
    # Its users get the runtime's headers too, since the library's own may have cuctor's marks.
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES cuctor::runtime)
  endif()
  add_dependencies(${target} cuctor::cuctor)

  # A deferred call expands its variables late, so the values go in as text.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                                           CALL _cuctor_finish ${caller} ${target})")
endfunction()

function(_cuctor_finish caller target)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(compiler DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_ID)
  if(NOT compiler)
    message(FATAL_ERROR "${caller}: CUDA is not enabled for '${target}'; "
                        "add it to project(LANGUAGES) or call enable_language(CUDA)")
  elseif(NOT compiler MATCHES "^(NVIDIA|Clang)$")
    message(FATAL_ERROR "${caller}: the CUDA compiler must be nvcc or Clang, not ${compiler}")
  endif()
  cmake_language(CALL _${caller}_finish ${target})
endfunction()

function(_cuctor_check_target caller target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${caller}: '${target}' is not a target")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(imported OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "${caller}: '${target}' compiles no sources in this project")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    message(FATAL_ERROR "${caller}: needs a Makefile or Ninja generator, not ${CMAKE_GENERATOR}")
  endif()
endfunction()
