tenace_layer(base USES fmt::fmt Threads::Threads ALONE reason.cc)
