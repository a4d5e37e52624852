tenace_layer(message USES tenace_base)
