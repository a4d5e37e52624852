tenace_layer(admin USES tenace_engine)
