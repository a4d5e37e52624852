tenace_layer(monitor USES tenace_admin)
