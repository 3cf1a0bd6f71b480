# What `cpack` builds: a .tar.gz, and a .deb on systems that have dpkg's tools.

set(CPACK_GENERATOR TGZ)
find_program(CUCTOR_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(CUCTOR_DPKG_SHLIBDEPS)
if(CUCTOR_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The cuctor maintainers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "cuctor rewrites CUDA sources so that device objects can have constructors,
initializers and destructors, and get the values they would have in plain C++.
It needs nvcc, from the CUDA toolkit.")
set(CPACK_PACKAGE_FILE_NAME "cuctor-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see that the resource directory is needed, and it overlooks libLLVM. The
# toolkit is not a dependency, because it is usually installed by other means.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${cuctor_llvm_major}-dev")
if(cuctor_clang_linkage STREQUAL "shared")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libllvm${cuctor_llvm_major}")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25), cuda-toolkit")

include(CPack)
