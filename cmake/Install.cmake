# The installation. The command finds the runtime relative to itself, so the folders are fixed
# instead of coming from GNUInstallDirs, and no file records the prefix: the tree can be moved.

include(CMakePackageConfigHelpers)

block()
  set(package_dir lib/cmake/cuctor)
  set(configured "${PROJECT_BINARY_DIR}/install")

  # LLVM stays where it is, which may be a folder that the loader does not search.
  set_target_properties(cuctor PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cuctor cuctor_runtime cuctor_module EXPORT cuctor
          RUNTIME DESTINATION bin ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
  install(DIRECTORY runtime/include/ DESTINATION include)
  if(NOT SKBUILD)
    install(DIRECTORY "${cuctor_tree}/lib/cuctor" DESTINATION lib)
  else()
    # A wheel cannot hold links, and its user has no Clang whose headers the command could borrow.
    install(DIRECTORY "${cuctor_tree}/lib/cuctor" DESTINATION lib
            REGEX "/lib/cuctor/(include|lib)$" EXCLUDE)
    install(DIRECTORY runtime/include/ DESTINATION lib/cuctor/include)
    install(TARGETS cuctor_runtime ARCHIVE DESTINATION lib/cuctor/lib)
    install(DIRECTORY "${cuctor_clang_resource_dir}/include/" DESTINATION lib/cuctor/clang/include)
    cuctor_install_llvm_license(share/doc/cuctor/llvm)
    if(cuctor_clang_linkage STREQUAL "shared")
      message(WARNING "Clang's archives are missing, so this wheel needs LLVM's shared libraries")
    endif()
  endif()

  install(EXPORT cuctor NAMESPACE cuctor:: FILE cuctorTargets.cmake DESTINATION ${package_dir})
  write_basic_package_version_file("${configured}/cuctorConfigVersion.cmake"
                                   COMPATIBILITY SameMinorVersion)
  install(DIRECTORY tool/cmake/ DESTINATION ${package_dir})
  install(FILES "${configured}/cuctorConfigVersion.cmake" DESTINATION ${package_dir})

  # -Xlinker is the only spelling that both nvcc and g++ take, and CMake drops all but the first. That
  # one loads the plug-in, and the host compiler reads the rest from a file, whose first word means
  # the same with -Xlinker and without.
  get_directory_property(link_flags DIRECTORY runtime DEFINITION link_flags)
  list(JOIN link_flags "\n-Xlinker " link_flags)
  file(WRITE "${configured}/link-flags.rsp" "-ldl\n-Xlinker ${link_flags}\n")
  install(FILES "${configured}/link-flags.rsp" DESTINATION lib/cuctor)
  configure_file(cmake/cuctor.pc.in "${configured}/cuctor.pc" @ONLY)
  install(FILES "${configured}/cuctor.pc" DESTINATION lib/pkgconfig)

  configure_file(docs/cuctor.1.in "${configured}/cuctor.1" @ONLY)
  install(FILES "${configured}/cuctor.1" DESTINATION share/man/man1)
  install(DIRECTORY docs examples DESTINATION share/doc/cuctor
          PATTERN "*.in" EXCLUDE PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
  install(FILES CHANGELOG.md CONTRIBUTING.md README.md DESTINATION share/doc/cuctor OPTIONAL)
endblock()
