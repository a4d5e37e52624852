tenace_layer(wire USES tenace_message)
