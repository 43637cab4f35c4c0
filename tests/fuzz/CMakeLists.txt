nearcell_add_tests(nearcell_search_fuzz_tests search_test.cpp)

if(NOT NEARCELL_BUILD_CLI)
  return()
endif()
nearcell_require(ZLIB zlib1g-dev)
nearcell_require(Iconv libc6-dev)

nearcell_add_tests(nearcell_reader_fuzz_tests reader_target.cpp readers_test.cpp)
target_link_libraries(nearcell_reader_fuzz_tests PRIVATE nearcell_io ZLIB::ZLIB)

# This takes only the sources that it needs, since the library is slow to build with sanitizers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  get_target_property(sources nearcell_io SOURCES)
  list(TRANSFORM sources PREPEND io/)
  list(APPEND sources base/buffer.cpp geometry/lattice.cpp parallel/team.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/lib/)
  add_executable(nearcell_libfuzzer EXCLUDE_FROM_ALL libfuzzer.cpp reader_target.cpp ${sources})
  nearcell_configure(nearcell_libfuzzer)
  target_compile_definitions(nearcell_libfuzzer PRIVATE NEARCELL_FUZZING)
  target_include_directories(nearcell_libfuzzer PRIVATE .. ${PROJECT_SOURCE_DIR}/lib/include)
  target_link_libraries(nearcell_libfuzzer PRIVATE Eigen3::Eigen ZLIB::ZLIB Iconv::Iconv)
  target_link_options(nearcell_libfuzzer PRIVATE -fsanitize=fuzzer)
endif()
