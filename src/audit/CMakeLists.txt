tenace_layer(audit USES tenace_admin)
