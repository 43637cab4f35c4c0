# find_package, with an error that names what to install.
macro(nearcell_require package debian_package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "nearcell needs ${package} (${debian_package} on Debian and Ubuntu). "
                        "docs/building.md lists all packages, and the options that leave some out.")
  endif()
endmacro()

macro(nearcell_require_openmp)
  nearcell_require(OpenMP "part of g++, or libomp-22-dev for Clang," COMPONENTS CXX)
endmacro()

macro(nearcell_enable_fortran)
  include(CheckLanguage)
  check_language(Fortran)
  if(NOT CMAKE_Fortran_COMPILER)
    unset(CMAKE_Fortran_COMPILER CACHE)  # So that the next run looks again.
    message(FATAL_ERROR "NEARCELL_BUILD_FORTRAN needs a compiler (gfortran on Debian and Ubuntu).")
  endif()
  enable_language(Fortran)
endmacro()

function(nearcell_configure_fortran target)
  if(PROJECT_IS_TOP_LEVEL AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -std=f2018 -Wall)
  endif()
endfunction()

# The flags and private headers of every target of the project.
function(nearcell_configure target)
  # A host chooses its own standard, so the public headers ask only for C++20.
  target_compile_features(${target} PRIVATE cxx_std_23 INTERFACE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
  # Results must not depend on the host's flags. These come later, and so override them.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic)
  endif()
endfunction()

# For a program whose pair loop should run at full speed on the machine that builds it.
set(NEARCELL_LOOP_ARCH native CACHE STRING "The -march of the programs that time a pair loop")
function(nearcell_configure_fast_loop target)
  target_compile_options(${target} PRIVATE
    -O3 -march=${NEARCELL_LOOP_ARCH} -ffp-contract=fast -fno-math-errno)
endfunction()
