tenace_layer(auth USES tenace_catalog sodium)
