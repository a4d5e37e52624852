find_package(ZLIB REQUIRED GLOBAL)
tenace_layer(wire USES tenace_message ZLIB::ZLIB)
