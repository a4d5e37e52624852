tenace_layer(base USES fmt::fmt Threads::Threads -l:libinih.a ALONE json.cc reason.cc)
