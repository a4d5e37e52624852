tenace_layer(server
  USES
    tenace_net
    tenace_wire
    tenace_message)
