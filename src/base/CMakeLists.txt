find_library(INIH_LIBRARY libinih.a REQUIRED)
tenace_layer(base USES fmt::fmt Threads::Threads ${INIH_LIBRARY} ALONE constant_names.cc json.cc reason.cc)
