set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python NEARCELL_BUILD=${PROJECT_BINARY_DIR}
    NEARCELL_REAL_FILES=${NEARCELL_REAL_FILES})
add_test(NAME Python.pytest COMMAND ${Python_EXECUTABLE} -B -m pytest -q
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(Python.pytest PROPERTIES
  LABELS python
  ENVIRONMENT "${environment}")

# This compiles the library once more, so its cost makes CTest start it first.
add_test(NAME Python.install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_install.sh ${Python_EXECUTABLE})
set_tests_properties(Python.install PROPERTIES LABELS python COST 1000 SKIP_RETURN_CODE 77)
