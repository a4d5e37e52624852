tenace_layer(fuzz USES tenace_transfer tenace_server tenace_web tenace_replica tenace_support EXCEPT main.cc)

# One program for all targets. scripts/fuzz builds and runs it.
if(TENACE_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer main.cc)
  target_link_libraries(fuzzer PRIVATE tenace_fuzz)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
