tenace_layer(cli
  USES
    edit
    tenace_server
    tenace_transfer
    tenace_web
  ALONE
    support/arguments_parse.cc
  EXCEPT main.cc)
# Reading a command line takes no time, but optimising CLI11 does.
set_source_files_properties(support/arguments_parse.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(tenace main.cc)
target_link_libraries(tenace PRIVATE tenace_cli)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands.inc)
file(STRINGS commands.inc ibm_rows REGEX "^IBM_COMMAND")
string(REGEX MATCHALL "IBM_COMMAND\\(\"[a-z0-9]+" ibm_names "${ibm_rows}")
list(TRANSFORM ibm_names REPLACE ".*\"" "")
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(name ${ibm_names})
  file(CREATE_LINK tenace ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
endforeach()
