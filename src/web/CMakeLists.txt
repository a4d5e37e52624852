tenace_layer(web USES tenace_server tenace_transfer sodium ALONE http/codec.cc)

file(GLOB assets CONFIGURE_DEPENDS console/*.html console/*.css console/*.js console/*.svg openapi.json)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assets}" -DOUTPUT=assets.cc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${assets} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
# Apart from the layer, so that the linter, which builds nothing, does not look for it.
add_library(web_assets OBJECT assets.cc)
target_include_directories(web_assets PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(web_assets PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_sources(tenace_web PRIVATE $<TARGET_OBJECTS:web_assets>)
