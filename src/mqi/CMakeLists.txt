tenace_layer(mqi USES tenace_wire tenace_net)
