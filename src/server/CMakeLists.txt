tenace_layer(server
  USES
    tenace_engine
    tenace_net
    tenace_wire)
