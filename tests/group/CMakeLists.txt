# Groups of real replicas on simulated disks and links. tests/unit/group runs a quick share, and
# `soak_groups` the rest.
tenace_layer(group USES tenace_support tenace_replica EXCEPT soak_groups.cc)

add_executable(soak_groups soak_groups.cc)
target_link_libraries(soak_groups PRIVATE tenace_group)
set_target_properties(soak_groups PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
