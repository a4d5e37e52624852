tenace_layer(support USES tenace_base)
target_include_directories(tenace_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
