tenace_layer(channel USES tenace_admin tenace_net tenace_wire)
