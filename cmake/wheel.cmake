# The component "wheel" is the prefix inside the Python package. A wheel can hold no links, so IBM's command names are
# scripts, and the libraries' other names are linker scripts.
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
set(prefix tenace/prefix)
set(stand_ins ${PROJECT_BINARY_DIR}/packaging/wheel)

file(REMOVE_RECURSE ${stand_ins})
file(GLOB entries RELATIVE ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/bin/* ${PROJECT_BINARY_DIR}/lib64/*)
foreach(entry ${entries})
  if(NOT IS_SYMLINK ${PROJECT_BINARY_DIR}/${entry})
    continue()
  elseif(entry MATCHES "^bin/(.*)")
    file(WRITE ${stand_ins}/${entry} "#!/bin/sh\nexec \"\${0%/*}/tenace\" ${CMAKE_MATCH_1} \"$@\"\n")
  else()
    file(READ_SYMLINK ${PROJECT_BINARY_DIR}/${entry} library)
    file(WRITE ${stand_ins}/${entry} "INPUT(${library})\n")
  endif()
endforeach()

install(DIRECTORY ${stand_ins}/bin ${stand_ins}/lib64 DESTINATION ${prefix} ${in_wheel}
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(PROGRAMS ${packaging}/setmqenv DESTINATION ${prefix}/bin ${in_wheel})
install(DIRECTORY ${PROJECT_BINARY_DIR}/inc DESTINATION ${prefix} ${in_wheel})
install(TARGETS ${installed_targets} RUNTIME DESTINATION ${prefix}/bin ${in_wheel}
                                     LIBRARY DESTINATION ${prefix}/lib64 ${in_wheel})
install(FILES ${bundled_libraries} DESTINATION ${prefix}/lib64/bundled ${in_wheel})
install_licences(${prefix}/licences ${in_wheel})
