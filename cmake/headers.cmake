# The MQI headers and copybooks are generated while configuring, so that linters and editors find them too.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB header_inputs ${PROJECT_SOURCE_DIR}/headers/*.py ${PROJECT_SOURCE_DIR}/headers/facts/*.tsv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header_inputs})

set(staged_headers ${PROJECT_BINARY_DIR}/CMakeFiles/staged-headers)
execute_process(COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/headers/generate.py ${staged_headers}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/headers/copybooks.py ${staged_headers}
                COMMAND_ERROR_IS_FATAL ANY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/inc)
file(GLOB header_names RELATIVE ${staged_headers} ${staged_headers}/*)
foreach(name ${header_names})
  file(COPY_FILE ${staged_headers}/${name} ${PROJECT_BINARY_DIR}/inc/${name} ONLY_IF_DIFFERENT)
endforeach()
# IBM MQ has the copybooks in both places.
file(GLOB copybooks ${PROJECT_BINARY_DIR}/inc/*.cpy)
file(COPY ${copybooks} DESTINATION ${PROJECT_BINARY_DIR}/inc/cobcpy64)
