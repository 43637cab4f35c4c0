add_library(nearcell_fortran
  bindings.f90 outcomes.f90 handles.f90 rules.f90 inputs.f90 lists.f90 searches.f90 steps.f90
  verlet.f90 verlet_rows.f90 grids.f90 nearcell.f90)
add_library(nearcell::fortran ALIAS nearcell_fortran)
nearcell_configure_fortran(nearcell_fortran)
set_target_properties(nearcell_fortran PROPERTIES
  EXPORT_NAME fortran
  Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules
  POSITION_INDEPENDENT_CODE ON
  INSTALL_RPATH $ORIGIN
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(nearcell_fortran INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>)
target_link_libraries(nearcell_fortran PUBLIC nearcell)
