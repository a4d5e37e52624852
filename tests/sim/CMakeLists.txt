# Real queue managers on simulated disks and networks. tests/unit/sim runs a quick share, and scripts/soak the rest.
tenace_layer(sim USES tenace_support tenace_group tenace_server EXCEPT soak.cc mqi_soak.cc cluster_soak.cc make_fixture.cc)

add_executable(soak soak.cc)
target_link_libraries(soak PRIVATE tenace_sim)
add_executable(mqi_soak mqi_soak.cc)
target_link_libraries(mqi_soak PRIVATE tenace_sim)
add_executable(cluster_soak cluster_soak.cc)
target_link_libraries(cluster_soak PRIVATE tenace_sim)
add_executable(make_fixture make_fixture.cc)
target_link_libraries(make_fixture PRIVATE tenace_group tenace_channel)
set_target_properties(soak mqi_soak cluster_soak make_fixture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
