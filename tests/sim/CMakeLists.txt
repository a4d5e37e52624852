# The real engine and store on a simulated disk. tests/unit/sim runs a quick share, and `soak` the rest.
tenace_layer(sim USES tenace_support tenace_engine tenace_store EXCEPT soak.cc make_fixture.cc)

add_executable(soak soak.cc)
target_link_libraries(soak PRIVATE tenace_sim)
add_executable(make_fixture make_fixture.cc)
target_link_libraries(make_fixture PRIVATE tenace_support tenace_channel)
set_target_properties(soak make_fixture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
