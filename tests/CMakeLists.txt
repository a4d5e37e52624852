# Fakes that unit tests, simulations and fuzz targets share.
add_subdirectory(support EXCLUDE_FROM_ALL)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
add_subdirectory(group EXCLUDE_FROM_ALL)
add_subdirectory(sim EXCLUDE_FROM_ALL)

if(TENACE_TESTS)
  add_subdirectory(unit)
endif()
