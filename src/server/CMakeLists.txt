tenace_layer(server
  USES
    tenace_admin
    tenace_audit
    tenace_channel
    tenace_engine
    tenace_net
    tenace_wire)
