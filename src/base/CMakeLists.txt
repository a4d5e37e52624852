tenace_layer(base USES fmt::fmt Threads::Threads -l:libinih.a ALONE constant_names.cc json.cc reason.cc)
