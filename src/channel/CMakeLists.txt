tenace_layer(channel USES tenace_engine tenace_net tenace_wire)
