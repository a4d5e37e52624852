tenace_layer(transfer USES tenace_mqi tenace_admin ${CMAKE_DL_LIBS})
