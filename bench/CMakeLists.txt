# Programs that drive a real queue manager through the library. scripts/bench builds and runs them.
add_library(bench_support STATIC EXCLUDE_FROM_ALL connection.cc support.cc)
target_link_libraries(bench_support PUBLIC tenace_base mqm_r)

add_custom_target(benchmarks)
foreach(name deep_queue growth stuck_messages)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc)
  target_link_libraries(${name} PRIVATE bench_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(benchmarks ${name} tenace)
endforeach()
target_sources(growth PRIVATE growth/delayed_sender.cc growth/scenes.cc growth/trial.cc)
target_link_libraries(growth PRIVATE tenace_mqi tenace_without_icu)
target_include_directories(growth PRIVATE .)

# It drives the other brokers too, so it needs their client libraries.
file(GLOB workload_sources CONFIGURE_DEPENDS workload/*.cc)
add_executable(workload EXCLUDE_FROM_ALL ${workload_sources})
target_include_directories(workload PRIVATE .)
target_link_libraries(workload PRIVATE bench_support tenace_net hiredis rabbitmq)
set_target_properties(workload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
