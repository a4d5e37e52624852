tenace_layer(server
  USES
    $<TARGET_NAME_IF_EXISTS:tenace_store>
    tenace_engine
    tenace_net
    tenace_wire)
