# Programs that drive a real queue manager through the library. scripts/bench builds and runs them.
add_library(bench_support STATIC EXCLUDE_FROM_ALL support.cc)
target_link_libraries(bench_support PUBLIC tenace_base mqm_r)

add_custom_target(benchmarks)
foreach(name deep_queue stuck_messages)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc)
  target_link_libraries(${name} PRIVATE bench_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(benchmarks ${name} tenace)
endforeach()
