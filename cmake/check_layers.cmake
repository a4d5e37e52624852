# cmake -DSOURCES=src -DLAYER=name "-DALLOWED=a;b" -DSTAMP=file -P check_layers.cmake
# Fails if a file of the layer includes a header of a layer that is not allowed.
cmake_minimum_required(VERSION 3.25)
file(GLOB_RECURSE files ${SOURCES}/${LAYER}/*.cc ${SOURCES}/${LAYER}/*.h)
foreach(file ${files})
  file(STRINGS ${file} includes REGEX "^#include \"[^\"]+/")
  foreach(line ${includes})
    string(REGEX REPLACE "^#include \"([^/]+)/.*" "\\1" used "${line}")
    if(NOT used IN_LIST ALLOWED)
      message(SEND_ERROR "${file}: error: ${line}: the layer ${LAYER} may not use ${used}. "
                         "See the table in docs/architecture.md.")
      set(failed TRUE)
    endif()
  endforeach()
endforeach()
if(NOT failed)
  file(TOUCH ${STAMP})
endif()
