# find_package, with an error that names what to install.
macro(nearcell_require package debian_package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "nearcell needs ${package} (${debian_package} on Debian and Ubuntu). "
                        "docs/building.md lists all packages, and the options that leave some out.")
  endif()
endmacro()

macro(nearcell_require_openmp)
  nearcell_require(OpenMP "part of g++, or libomp-dev for Clang," COMPONENTS CXX)
endmacro()

# The flags and private headers of every target of the project.
function(nearcell_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
  # Results must not depend on the host's flags. These come later, and so override them.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic)
  endif()
endfunction()
