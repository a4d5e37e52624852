find_library(ISAL_LIBRARY isal REQUIRED)
tenace_layer(log USES tenace_base ${ISAL_LIBRARY})
