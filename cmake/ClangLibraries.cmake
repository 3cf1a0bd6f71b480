# Chooses between Clang's archives and its shared libraries. A build starts cuctor for each of its
# commands, and loading the shared libraries takes most of the time of a start.

option(CUCTOR_STATIC_CLANG "Link Clang statically, if its archives are installed" ON)

# Sets `result` to what must be linked, or to nothing if a part is missing.
function(cuctor_find_clang_archives result library_dir)
  set(archives Tooling Frontend Driver Options Parse Serialization Sema Analysis
               AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Lex Basic Support)
  list(TRANSFORM archives REPLACE "(.+)" "${library_dir}/libclang\\1.a")
  cuctor_ask_llvm(names --link-static --libnames
                  frontenddriver frontendhlsl frontendopenmp objcopy option plugins windowsdriver)
  separate_arguments(names UNIX_COMMAND "${names}")
  list(TRANSFORM names PREPEND "${library_dir}/")
  list(APPEND archives ${names})
  # These must be the ones that LLVM was built with. Debian installs only libzstd's versioned name.
  set(where HINTS "${library_dir}" NAMES_PER_DIR NO_CACHE
            NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  find_library(zlib NAMES z libz.so.1 ${where})
  find_library(zstd NAMES zstd libzstd.so.1 ${where})

  set(${result} "" PARENT_SCOPE)
  foreach(file IN LISTS archives ITEMS "${zlib}" "${zstd}")
    if(NOT names OR NOT EXISTS "${file}")
      return()
    endif()
  endforeach()
  list(JOIN archives "," archives)
  set(${result} "$<LINK_GROUP:RESCAN,${archives}>" "${zlib}" "${zstd}" ${CMAKE_DL_LIBS}
      -Wl,--gc-sections PARENT_SCOPE)
endfunction()
