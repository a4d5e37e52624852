# An installed prefix is laid out like the build tree, and works wherever it is moved.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  # Not /usr/local, where the commands and libraries would hide those of an IBM MQ installation.
  set(CMAKE_INSTALL_PREFIX /opt/tenace CACHE PATH "Where cmake --install puts Tenace" FORCE)
endif()
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

configure_file(${packaging}/container/runmqdevserver ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COPYONLY)
configure_file(${packaging}/container/runmqserver ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COPYONLY)
configure_file(${packaging}/setmqenv ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COPYONLY)
foreach(name chkmqhealthy chkmqready chkmqstarted)
  configure_file(${packaging}/container/chkmq ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} COPYONLY)
endforeach()

set(installed_targets tenace mqm_r mqmcb mqmxa_r mqmxa64_r)
if(TENACE_LIBRARIES)
  # Apart from lib64 itself, which users put on their library path.
  set(bundled_libraries ${generated}/libisal.so.2)
  configure_file(${ISAL_LIBRARY} ${bundled_libraries} COPYONLY)
  set_target_properties(tenace PROPERTIES INSTALL_RPATH $ORIGIN/../lib64/bundled)
  install(FILES ${bundled_libraries} DESTINATION lib64/bundled)
endif()

# The folders bring the links and scripts, and the targets what may be stripped.
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib64 ${PROJECT_BINARY_DIR}/inc
        DESTINATION . USE_SOURCE_PERMISSIONS REGEX "/(tenace|libmqm(xa|xa64)?_r\\.so|libmqmcb\\.so)$" EXCLUDE)
install(TARGETS ${installed_targets} RUNTIME DESTINATION bin LIBRARY DESTINATION lib64)

# One for the prefix, and one that the .deb puts where pkg-config looks.
set(pc_to_prefix ../..)
configure_file(${packaging}/tenace.pc.in ${generated}/tenace.pc @ONLY)
set(pc_to_prefix ../../../opt/tenace)
configure_file(${packaging}/tenace.pc.in ${generated}/system/tenace.pc @ONLY)
install(FILES ${generated}/tenace.pc DESTINATION lib64/pkgconfig)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${generated}/TenaceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${packaging}/TenaceConfig.cmake ${generated}/TenaceConfigVersion.cmake DESTINATION share/cmake/Tenace)

install(FILES ${packaging}/tenace@.service ${packaging}/alerts.yml ${packaging}/grafana.json DESTINATION share/tenace)
install(FILES ${packaging}/completion.bash DESTINATION share/bash-completion/completions RENAME tenace)
install(DIRECTORY examples DESTINATION share/tenace USE_SOURCE_PERMISSIONS PATTERN target EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/tenace)
install(FILES README.md LICENSE DESTINATION share/doc/tenace)
include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
install_licences(share/doc/tenace/licences)
set(write_man_pages ${Python3_EXECUTABLE} ${packaging}/man_pages.py ${generated}/man1 ${CMAKE_CROSSCOMPILING_EMULATOR}
                    $<TARGET_FILE:tenace>)
list(JOIN write_man_pages "\" \"" write_man_pages)
install(CODE "execute_process(COMMAND \"${write_man_pages}\" COMMAND_ERROR_IS_FATAL ANY)")
install(DIRECTORY ${generated}/man1 DESTINATION share/man)

include(${CMAKE_CURRENT_LIST_DIR}/wheel.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Tenace project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Queue manager for programs and scripts written for IBM MQ")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME tenace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${packaging}/debian/options.cmake)
set(CPACK_TENACE_SYSTEM_PC ${generated}/system/tenace.pc)
include(CPack)
