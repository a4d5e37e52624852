# When files compile one by one, the standard library is parsed once for all of them.
if(TENACE_SEPARATE)
  file(CONFIGURE OUTPUT standard_headers.cc CONTENT "")
  add_library(standard_headers OBJECT ${PROJECT_BINARY_DIR}/standard_headers.cc)
  target_precompile_headers(standard_headers PRIVATE <algorithm> <chrono> <deque> <functional> <list> <map> <memory>
                            <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector>)
endif()

# The layer may include the headers of the layers that it USES, and of those that they use. Each of them must
# come before it, which rules out a cycle. Any other include fails the build.
function(tenace_check_includes name)
  list(FILTER ARGN INCLUDE REGEX "^tenace_")
  set(allowed "")
  foreach(used ${ARGN})
    string(REPLACE "tenace_" "${PROJECT_SOURCE_DIR}/src/" folder ${used})
    if(NOT IS_DIRECTORY ${folder})
      continue()
    elseif(NOT TARGET ${used})
      message(FATAL_ERROR "The layer ${name} uses ${used}, which does not come before it.")
    endif()
    get_target_property(reach ${used} TENACE_LAYERS)
    list(APPEND allowed ${reach})
  endforeach()
  list(APPEND allowed ${name})
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(tenace_${name} PROPERTIES TENACE_LAYERS "${allowed}")

  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cc *.h)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -DLAYER=${name} "-DALLOWED=${allowed}"
            "-DPARTS=${layer_PARTS}" "-DSHARED=${layer_SHARED}" -DSTAMP=includes.checked -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(tenace_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
endfunction()

# tenace_layer(NAME [USES target...] [ALONE file...] [EXCEPT file...] [PARTS folder... SHARED header...])
# Builds every .cc file under the current folder into the static library tenace_NAME.
# ALONE files include a slow library and stay out of the batches. EXCEPT files belong to another target.
# Each of the PARTS may include only those before it, and the SHARED headers.
function(tenace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;ALONE;EXCEPT;PARTS;SHARED")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  list(REMOVE_ITEM sources ${layer_EXCEPT} "")
  add_library(tenace_${name} STATIC ${sources})
  target_include_directories(tenace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(tenace_${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/inc)
  target_link_libraries(tenace_${name} PUBLIC ${layer_USES})
  tenace_check_includes(${name} ${layer_USES})
  if(TENACE_SEPARATE)
    target_precompile_headers(tenace_${name} REUSE_FROM standard_headers)
  endif()
  if(layer_ALONE)
    set_source_files_properties(${layer_ALONE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()
