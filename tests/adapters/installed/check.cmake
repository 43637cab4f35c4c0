# Installs INSTALL_FROM into WORK, moves it, and builds and runs the examples against it: with
# pkg-config and a bare compiler, or WITH_CMAKE. SHARED_FROM has a shared library to put in.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} OUTPUT_VARIABLE output
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(check_example language compiler source package prints)
  if(WITH_CMAKE)
    run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/../../consumer -B ${language}
        -DLANGUAGE=${language} -DSOURCE=${EXAMPLES}/${source} -DCMAKE_PREFIX_PATH=${WORK}/moved
        -DCMAKE_${language}_COMPILER=${compiler} -DCMAKE_CXX_COMPILER=${CXX}
        "-DCMAKE_EXE_LINKER_FLAGS=${CXX_FLAGS}")
    run(${CMAKE_COMMAND} --build ${language})
  else()
    file(MAKE_DIRECTORY ${WORK}/${language})
    run(${PKG_CONFIG} --cflags --libs ${package})
    string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CXX_FLAGS}")
    separate_arguments(flags UNIX_COMMAND "${output}")
    run(${compiler} ${EXAMPLES}/${source} -o ${language}/consumer ${flags} ${sanitizers})
  endif()
  run(${WORK}/${language}/consumer)
  if(NOT output MATCHES "${prints}")
    message(FATAL_ERROR "${source} printed\n${output}")
  endif()
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
run(${CMAKE_COMMAND} --install ${INSTALL_FROM} --prefix ${WORK}/prefix)
file(RENAME ${WORK}/prefix ${WORK}/moved)
set(libraries ${WORK}/moved/${LIBDIR})
if(SHARED_FROM)
  file(REMOVE ${libraries}/libnearcell.a ${libraries}/pkgconfig/nearcell.pc)
  file(COPY ${SHARED_FROM}/libnearcell.so DESTINATION ${libraries})
  file(COPY ${SHARED_FROM}/nearcell.pc DESTINATION ${libraries}/pkgconfig)
endif()
set(ENV{PKG_CONFIG_PATH} ${libraries}/pkgconfig)
string(JOIN : search_path ${libraries} $ENV{LD_LIBRARY_PATH})
set(ENV{LD_LIBRARY_PATH} ${search_path})

check_example(C ${CC} first_list.c nearcell "${C_PRINTS}")
if(FC)
  check_example(Fortran ${FC} verlet.f90 nearcell-fortran "${FORTRAN_PRINTS}")
endif()
