tenace_layer(engine USES tenace_auth tenace_store)
