nearcell_require(Python "python3-dev and python3-numpy" 3.10
                 COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "nearcell needs nanobind 3.1 or later: "
                      "${Python_EXECUTABLE} -m pip install --upgrade nanobind")
endif()

nanobind_add_module(nearcell_python NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN nearcell
  arrays.cpp
  conversions.cpp
  inputs.cpp
  module.cpp
  recycler.cpp
  results.cpp
  runner.cpp
  searches.cpp
  stream.cpp
  verlet_list.cpp)
nearcell_configure(nearcell_python)
target_link_libraries(nearcell_python PRIVATE nearcell Python::NumPy)
# Another extension in the process may hold another version of the library.
target_link_options(nearcell_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(nearcell_python PROPERTIES OUTPUT_NAME _core)

if(SKBUILD)
  # Finds oneTBB and Highway again where they are not the system's.
  set_target_properties(nearcell_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # With the compiler's own libstdc++, the wheel would need a newer system than it was built on.
  target_link_options(nearcell_python PRIVATE -static-libstdc++)
  install(TARGETS nearcell_python LIBRARY DESTINATION nearcell)
  return()
endif()

# Otherwise python/ in the build holds the package, for PYTHONPATH. Its sources are links, so that
# an edit needs no build.
set(package_dir ${PROJECT_BINARY_DIR}/python/nearcell)
set_target_properties(nearcell_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${package_dir}>)
file(MAKE_DIRECTORY ${package_dir})
file(GLOB package_files CONFIGURE_DEPENDS nearcell/*.py nearcell/*.pyi nearcell/py.typed)
foreach(file IN LISTS package_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package_dir}/${name} SYMBOLIC)
endforeach()

if(NEARCELL_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/python ${PROJECT_BINARY_DIR}/tests/python)
endif()
