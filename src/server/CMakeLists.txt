tenace_layer(server
  USES
    tenace_message)
