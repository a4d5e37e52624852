# find_package(Tenace) gives Tenace::mqi: the MQI's headers and library.
if(NOT TARGET Tenace::mqi)
  get_filename_component(_tenace_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(Tenace::mqi SHARED IMPORTED)
  set_target_properties(Tenace::mqi PROPERTIES IMPORTED_LOCATION "${_tenace_prefix}/lib64/libmqm_r.so"
                                               INTERFACE_INCLUDE_DIRECTORIES "${_tenace_prefix}/inc")
  unset(_tenace_prefix)
endif()
