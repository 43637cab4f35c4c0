# `cpack` packs what `cmake --install` would install. `cpack -G DEB` makes a Debian package of it.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The nearcell developers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_FILE_NAME
    nearcell-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /[.]git/ /[.]git$ ^${PROJECT_SOURCE_DIR}/build /__pycache__/)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A static library leaves its dependencies for the program to link.
if(NOT BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libhwy-dev)
  if(NEARCELL_WITH_TBB)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libtbb-dev")
  endif()
endif()

include(CPack)
