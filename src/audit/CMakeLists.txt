tenace_layer(audit USES tenace_admin tenace_net)
