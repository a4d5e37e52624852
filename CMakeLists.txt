cmake_minimum_required(VERSION 3.25)
project(tenace VERSION 0.1.0 LANGUAGES C CXX)

option(TENACE_TESTS "Build the unit tests" OFF)
option(TENACE_SEPARATE "Compile each file by itself" OFF)
option(TENACE_CLIENT_ONLY "Build only the client libraries" OFF)
set(TENACE_SANITIZE "" CACHE STRING "A value for -fsanitize, or empty")

include(cmake/requirements.cmake)
include(cmake/compiler.cmake)
include(cmake/headers.cmake)
include(cmake/layer.cmake)

if(TENACE_CLIENT_ONLY)
  foreach(layer base message wire net mqi)
    add_subdirectory(src/${layer})
  endforeach()
  return()
endif()

# Each layer depends only on layers above it in this list.
foreach(layer base message wire net log store replica catalog auth engine admin monitor audit channel server mqi transfer web cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

foreach(folder tests bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/install.cmake)
