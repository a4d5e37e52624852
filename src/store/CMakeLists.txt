tenace_layer(store USES tenace_log tenace_message)
