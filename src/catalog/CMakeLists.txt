tenace_layer(catalog USES tenace_message)
