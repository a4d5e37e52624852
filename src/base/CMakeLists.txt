tenace_layer(base USES fmt::fmt Threads::Threads ALONE json.cc reason.cc)
