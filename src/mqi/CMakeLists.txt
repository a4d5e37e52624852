set(c_exports exports/c_verbs.cc exports/administration.cc exports/switch_entry.cc)
set(cobol_exports exports/cobol_verbs.cc exports/switch_entry.cc)
tenace_layer(mqi USES tenace_wire tenace_net EXCEPT ${c_exports} ${cobol_exports} exports/xa_switch.cc)

# One library makes local and client connections and is safe for threads, so IBM's other names are links to it.
function(mqi_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "SOURCES;USES;ALSO")
  add_library(${name} SHARED ${library_SOURCES})
  target_link_libraries(${name} PRIVATE ${library_USES})
  # It is never unloaded: its threads and its fork handlers would outlive it.
  target_link_options(${name} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports/exported.map
                                      -Wl,--as-needed -Wl,-z,nodelete)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  foreach(alias ${library_ALSO})
    file(CREATE_LINK lib${name}.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${alias}.so SYMBOLIC)
  endforeach()
endfunction()

add_library(mqi_c_exports OBJECT ${c_exports})
target_link_libraries(mqi_c_exports PRIVATE tenace_mqi)
mqi_library(mqm_r SOURCES $<TARGET_OBJECTS:mqi_c_exports> USES tenace_mqi tenace_without_icu ALSO mqm mqic mqic_r)
mqi_library(mqmcb SOURCES ${cobol_exports} USES tenace_mqi tenace_without_icu ALSO mqicb mqmcb_r mqicb_r)

# The XA switch, for each width of a transaction manager's `long`. The connections are the MQI library's.
function(switch_library suffix long)
  mqi_library(mqm${suffix}_r SOURCES exports/xa_switch.cc USES mqm_r ALSO mqm${suffix} mqc${suffix} mqc${suffix}_r)
  target_include_directories(mqm${suffix}_r PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(mqm${suffix}_r PRIVATE TENACE_XA_LONG=${long})
  set_target_properties(mqm${suffix}_r PROPERTIES INSTALL_RPATH $ORIGIN)
endfunction()
switch_library(xa int32_t)
switch_library(xa64 int64_t)

add_library(mqic_static STATIC $<TARGET_OBJECTS:mqi_c_exports>)
foreach(layer base message without_icu wire net mqi)
  target_sources(mqic_static PRIVATE $<TARGET_OBJECTS:tenace_${layer}>)
endforeach()
set_target_properties(mqic_static PROPERTIES OUTPUT_NAME mqic_r
                                             ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
