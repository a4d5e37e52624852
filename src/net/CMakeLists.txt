find_package(OpenSSL 3 REQUIRED GLOBAL)
find_library(EV_LIBRARY ev REQUIRED)
find_library(URING_LIBRARY NAMES liburing.a uring REQUIRED)
tenace_layer(net USES tenace_base OpenSSL::SSL ${EV_LIBRARY} ${URING_LIBRARY})

# What needs the event loop is a batch of its own, so that the client library takes none of it, nor libev.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP blocking)
set_source_files_properties(acceptor.cc batch_sender.cc conduit.cc dialer.cc direct_reader.cc event_loop.cc key_loader.cc
                            memory_stream.cc socket_stream.cc PROPERTIES UNITY_GROUP loop)
set_target_properties(tenace_net PROPERTIES UNITY_BUILD_MODE GROUP)
