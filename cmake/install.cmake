include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nearcell)
get_target_property(NEARCELL_LIBRARY_TYPE nearcell TYPE)

install(TARGETS nearcell EXPORT nearcell-targets)
install(DIRECTORY lib/include/nearcell TYPE INCLUDE)
install(FILES lib/include/nearcell.h TYPE INCLUDE)
nearcell_write_pkg_config(${PROJECT_BINARY_DIR}/nearcell.pc ${NEARCELL_LIBRARY_TYPE})
install(FILES ${PROJECT_BINARY_DIR}/nearcell.pc DESTINATION ${NEARCELL_PKG_CONFIG_DIR})

if(NEARCELL_BUILD_FORTRAN)
  get_target_property(modules nearcell_fortran Fortran_MODULE_DIRECTORY)
  install(TARGETS nearcell_fortran EXPORT nearcell-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nearcell/fortran)
  install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nearcell/fortran)
  nearcell_write_fortran_pkg_config(${PROJECT_BINARY_DIR}/nearcell-fortran.pc)
  install(FILES ${PROJECT_BINARY_DIR}/nearcell-fortran.pc DESTINATION ${NEARCELL_PKG_CONFIG_DIR})
endif()

install(EXPORT nearcell-targets NAMESPACE nearcell:: DESTINATION ${config_dir})

configure_package_config_file(cmake/nearcell-config.cmake.in nearcell-config.cmake
                              INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(nearcell-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/nearcell-config.cmake
              ${PROJECT_BINARY_DIR}/nearcell-config-version.cmake
        DESTINATION ${config_dir})

if(NEARCELL_BUILD_MPI)
  # A component, so that a program without MPI need not find it.
  install(TARGETS nearcell_mpi EXPORT nearcell-mpi-targets)
  install(DIRECTORY lib/distributed/include/nearcell TYPE INCLUDE)
  install(EXPORT nearcell-mpi-targets NAMESPACE nearcell:: DESTINATION ${config_dir})
  set_target_properties(nearcell_mpi PROPERTIES INSTALL_RPATH "$ORIGIN")
endif()

if(NEARCELL_BUILD_CLI)
  set(commands nearcell_cli)
  if(NEARCELL_BUILD_MPI)
    list(APPEND commands nearcell_mpi_cli)
  endif()
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${commands} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  endif()
  install(TARGETS ${commands})
endif()
