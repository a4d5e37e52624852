find_package(OpenSSL 3 REQUIRED GLOBAL)
tenace_layer(net USES tenace_base OpenSSL::SSL ALONE event_loop.cc)
