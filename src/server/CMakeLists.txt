tenace_layer(server
  USES
    $<$<TARGET_EXISTS:tenace_store>:tenace_engine>
    tenace_catalog
    tenace_net
    tenace_wire)
