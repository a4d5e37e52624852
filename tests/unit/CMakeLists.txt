add_compile_options(-O0)  # The tests themselves, also where the product is optimised.
if(TENACE_LIBRARIES)
  add_subdirectory(${TENACE_LIBRARIES}/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

# tests/unit/LAYER/*.cc become the program LAYER_test, which links that layer and those it uses.
add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cc)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE layers)
list(REMOVE_DUPLICATES layers)
foreach(layer ${layers})
  file(GLOB sources ${layer}/*.cc)
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test tenace_support tenace_${layer} GTest::gtest_main)
  set_target_properties(${layer}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_dependencies(unit_tests ${layer}_test)
endforeach()
target_compile_definitions(group_test PRIVATE TENACE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
# The channel tests run whole simulated queue managers.
target_link_libraries(channel_test tenace_sim)
