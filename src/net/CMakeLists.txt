tenace_layer(net USES tenace_base ALONE event_loop.cc)
