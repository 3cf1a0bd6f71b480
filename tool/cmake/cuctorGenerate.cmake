# cuctor_generate(<out-var> TARGET <target> SOURCES <file>... [BAKE] [SHARED] [OPTIONS <option>...])
#
# Rewrites each source by a custom command, has the target compile the result in its place, and
# links the runtime. <out-var> gets the generated files' paths.
#
# A source must be parsed with exactly the flags that compile it, and a target's properties show
# only some of them. So the flags come from compile_commands.json, at build time.
function(cuctor_generate out_variable)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BAKE;SHARED" "TARGET" "SOURCES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuctor_generate: unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT arg_TARGET OR NOT arg_SOURCES)
    message(FATAL_ERROR "cuctor_generate: needs TARGET <target> and SOURCES <file>...")
  endif()
  _cuctor_attach(cuctor_generate arg_TARGET)
  set_property(TARGET ${arg_TARGET} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  _cuctor_collect_options(options)
  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    if(source MATCHES "\\$<")
      message(FATAL_ERROR "cuctor_generate: '${source}' has a generator expression; "
                          "name the file itself, or use cuctor_target()")
    endif()
    _cuctor_locate_source(source "${source}" "${CMAKE_CURRENT_SOURCE_DIR}"
                          "${CMAKE_CURRENT_BINARY_DIR}")
    _cuctor_output_path(output ${arg_TARGET} "${source}" "$<CONFIG>")
    _cuctor_add_rewrite(${arg_TARGET} "${source}" "${output}" "${options}")
    set_property(TARGET ${arg_TARGET} APPEND PROPERTY _CUCTOR_SOURCES "${source}")
    list(APPEND outputs "${output}")
  endforeach()
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY SOURCES ${outputs})

  # A target runs only the custom commands of its own directory.
  get_target_property(target_directory ${arg_TARGET} BINARY_DIR)
  if(NOT target_directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    get_property(drivers TARGET ${arg_TARGET} PROPERTY _CUCTOR_DRIVERS)
    list(LENGTH drivers count)
    set(driver ${arg_TARGET}_cuctor_${count})
    add_custom_target(${driver} DEPENDS ${outputs})
    set_property(TARGET ${arg_TARGET} APPEND PROPERTY _CUCTOR_DRIVERS ${driver})
  endif()
  set(${out_variable} "${outputs}" PARENT_SCOPE)
endfunction()

# As in add_executable(), a relative name is in the source directory or else the binary one.
function(_cuctor_locate_source result name source_directory binary_directory)
  cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${source_directory}" NORMALIZE OUTPUT_VARIABLE path)
  cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${binary_directory}" NORMALIZE
             OUTPUT_VARIABLE built)
  if(NOT EXISTS "${path}")
    set(path "${built}")
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

function(_cuctor_output_path result target source config)
  get_target_property(source_directory ${target} SOURCE_DIR)
  get_target_property(root ${target} BINARY_DIR)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  string(APPEND root "/${target}.cuctor")
  if(multi_config)
    string(APPEND root "/${config}")
  endif()
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${source_directory}" OUTPUT_VARIABLE relative)
  string(REPLACE "../" "__/" relative "${relative}")
  set(${result} "${root}/${relative}" PARENT_SCOPE)
endfunction()

# Two steps, because every run of CMake rewrites compile_commands.json: the first keeps this
# source's entry apart and touches it only when it changes.
function(_cuctor_add_rewrite target source output options)
  set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
  set(entry "${output}.flags/compile_commands.json")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuctorExtractCommand.cmake")
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE shown)
  # Make repeats a step that left its output alone, so there this cheap one is silent.
  set(comment "")
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(comment "Reading the flags of ${shown} for ${target}")
  endif()
  add_custom_command(
    OUTPUT "${entry}"
    COMMAND "${CMAKE_COMMAND}" "-DDATABASE=${database}" "-DGENERATED=${output}"
            "-DSOURCE=${source}" "-DENTRY=${entry}" -P "${script}"
    DEPENDS "${database}" "${script}" "$<TARGET_PROPERTY:${target},_CUCTOR_BUILT_FIRST>"
    COMMENT "${comment}"
    VERBATIM)

  add_custom_command(
    OUTPUT "${output}"
    COMMAND cuctor::cuctor ${options} "${source}" -o "${output}" -p "${output}.flags"
            --depfile "${output}.d" "--names=$<TARGET_PROPERTY:${target},_CUCTOR_NAMES>"
    # cuctor leaves equal bytes alone, and Make would then run this step in every build.
    COMMAND "${CMAKE_COMMAND}" -E touch "${output}"
    DEPENDS "${source}" "${entry}" "$<TARGET_FILE:cuctor::cuctor>"
    DEPFILE "${output}.d"
    COMMENT "Rewriting ${shown} for ${target}"
    VERBATIM)
endfunction()

function(_cuctor_generate_finish target)
  get_property(sources TARGET ${target} PROPERTY _CUCTOR_SOURCES)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(configs single)
  if(multi_config)
    set(configs ${CMAKE_CONFIGURATION_TYPES})
  endif()
  foreach(source IN LISTS sources)
    foreach(config IN LISTS configs)
      _cuctor_output_path(output ${target} "${source}" ${config})
      _cuctor_inherit_properties(${target} "${source}" "${output}")
    endforeach()
  endforeach()
  _cuctor_review_sources(${target} "${sources}")
  _cuctor_suit_ccache(${target})

  # A driver parses the sources, so it waits for whatever the target's compiles would wait for.
  get_property(drivers TARGET ${target} PROPERTY _CUCTOR_DRIVERS)
  get_property(added TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(driver IN LISTS drivers)
    foreach(dependency IN LISTS added linked)
      if(TARGET "${dependency}")
        add_dependencies(${driver} ${dependency})
      endif()
    endforeach()
    add_dependencies(${target} ${driver})
  endforeach()
endfunction()

function(_cuctor_suit_ccache target)
  set_property(TARGET ${target} PROPERTY _CUCTOR_NAMES given)
  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(compiler DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER)
  file(REAL_PATH "${compiler}" compiler)
  # ccache normally compares nvcc's device pass alone, and would miss a change to an initializer
  # that only the host pass sees. In depend mode it compares the files that were read.
  if(launcher MATCHES "(^|[^s])ccache" OR compiler MATCHES "/ccache$")
    set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER env CCACHE_DEPEND=1 ${launcher})
  endif()

  # Below its base_dir, ccache gives the compiler relative paths, so that checkouts share results.
  if(NOT ";${launcher};${compiler};" MATCHES ";(([^;]*/)?ccache);")
    return()
  endif()
  execute_process(COMMAND "${CMAKE_MATCH_1}" --get-config base_dir
                  OUTPUT_VARIABLE base OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(IS_PREFIX base "${directory}" NORMALIZE is_covered)
  if(base AND is_covered)
    set_property(TARGET ${target} PROPERTY _CUCTOR_NAMES relative)
  endif()
endfunction()

# Relative to where the compiler runs, since ccache's base_dir does not reach into -Xcompiler.
function(_cuctor_path_for_compiler result target path)
  get_target_property(working_directory ${target} BINARY_DIR)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(working_directory "${CMAKE_BINARY_DIR}")
  endif()
  file(REAL_PATH "${working_directory}" working_directory)
  if(EXISTS "${path}")
    file(REAL_PATH "${path}" path)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${working_directory}")
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Makes the generated file compile as its source would have.
function(_cuctor_inherit_properties target source output)
  set(scope TARGET_DIRECTORY ${target})
  set_source_files_properties("${output}" ${scope} PROPERTIES LANGUAGE CUDA GENERATED TRUE)
  # A file that needs no rewrite is a plain copy, whose quoted includes are still beside the source.
  cmake_path(GET source PARENT_PATH directory)
  _cuctor_path_for_compiler(directory ${target} "${directory}")
  set_property(SOURCE "${output}" ${scope} APPEND PROPERTY COMPILE_OPTIONS
               "$<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=-iquote,\\\"${directory}\\\">"
               "$<$<CUDA_COMPILER_ID:Clang>:-iquote${directory}>")

  foreach(property IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES OBJECT_DEPENDS)
    get_property(value SOURCE "${source}" ${scope} PROPERTY ${property})
    set_property(SOURCE "${output}" ${scope} APPEND PROPERTY ${property} ${value})
  endforeach()
  get_property(flags SOURCE "${source}" ${scope} PROPERTY COMPILE_FLAGS)
  if(flags)
    set_property(SOURCE "${output}" ${scope} APPEND_STRING PROPERTY COMPILE_FLAGS " ${flags}")
  endif()
  get_property(needed SOURCE "${source}" ${scope} PROPERTY OBJECT_DEPENDS)
  set_property(TARGET ${target} APPEND PROPERTY _CUCTOR_BUILT_FIRST ${needed})
endfunction()

# Drops the rewritten sources from the target, if it lists them too, and notes its generated
# headers, which must exist before anything is parsed.
function(_cuctor_review_sources target rewritten)
  get_target_property(source_directory ${target} SOURCE_DIR)
  get_target_property(binary_directory ${target} BINARY_DIR)
  get_property(names TARGET ${target} PROPERTY SOURCES)
  set(kept "")
  foreach(name IN LISTS names)
    _cuctor_locate_source(path "${name}" "${source_directory}" "${binary_directory}")
    if(path IN_LIST rewritten)
      continue()
    endif()
    list(APPEND kept "${name}")
    if(NOT name MATCHES "\\$<|>$|\\.(c|cc|cpp|cxx|cu|o)$")
      get_property(generated SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY GENERATED)
      string(FIND "${path}" "${binary_directory}/${target}.cuctor/" ours)
      if(generated AND NOT ours EQUAL 0)
        set_property(TARGET ${target} APPEND PROPERTY _CUCTOR_BUILT_FIRST "${path}")
      endif()
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES "${kept}")
endfunction()
