# Builds the C and Fortran examples against an install that has been moved.
nearcell_require(PkgConfig pkg-config)

function(nearcell_add_installed_test name)
  add_test(NAME Installed.${name} COMMAND ${CMAKE_COMMAND}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -DINSTALL_FROM=${PROJECT_BINARY_DIR}
    -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
    -DEXAMPLES=${examples}
    -DPKG_CONFIG=${PKG_CONFIG_EXECUTABLE}
    -DCC=${CMAKE_C_COMPILER}
    -DCXX=${CMAKE_CXX_COMPILER}
    -DFC=$<$<BOOL:${NEARCELL_BUILD_FORTRAN}>:${CMAKE_Fortran_COMPILER}>
    "-DCXX_FLAGS=${CMAKE_CXX_FLAGS}"
    "-DC_PRINTS=${c_example_prints}"
    "-DFORTRAN_PRINTS=${fortran_example_prints}"
    ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
endfunction()

nearcell_add_installed_test(LinksWithPkgConfig)
nearcell_add_installed_test(LinksWithCMakeAndNoCxx -DWITH_CMAKE=ON)

# A static build also tries the shared library, linked from the same objects.
get_target_property(library_type nearcell TYPE)
if(library_type STREQUAL "STATIC_LIBRARY")
  add_library(nearcell_as_shared SHARED $<TARGET_OBJECTS:nearcell>)
  set_target_properties(nearcell_as_shared PROPERTIES OUTPUT_NAME nearcell LINKER_LANGUAGE CXX)
  nearcell_dependency_flags(dependencies)
  separate_arguments(dependencies)
  target_link_libraries(nearcell_as_shared PRIVATE ${dependencies})
  add_dependencies(nearcell_as_shared nearcell)
  nearcell_write_pkg_config(${CMAKE_CURRENT_BINARY_DIR}/nearcell.pc SHARED_LIBRARY)
  nearcell_add_installed_test(LinksTheSharedLibraryWithPkgConfig
    -DSHARED_FROM=${CMAKE_CURRENT_BINARY_DIR})
endif()
