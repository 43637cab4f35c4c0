# Builds the consumer in WORK with OPTIONS, and compares its output with that of REFERENCE. With
# INSTALL_FROM, installs that build first.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
if(INSTALL_FROM)
  run(${CMAKE_COMMAND} --install ${INSTALL_FROM} --prefix ${WORK}/prefix)
endif()
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${WORK} -DCMAKE_PREFIX_PATH=${WORK}/prefix ${OPTIONS})
run(${CMAKE_COMMAND} --build ${WORK} --parallel 2)

execute_process(COMMAND ${WORK}/consumer OUTPUT_VARIABLE actual COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${REFERENCE} OUTPUT_VARIABLE expected COMMAND_ERROR_IS_FATAL ANY)
if(NOT actual STREQUAL expected)
  message(FATAL_ERROR "The consumer printed\n${actual}but the reference printed\n${expected}")
endif()
