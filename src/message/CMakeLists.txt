find_package(ICU REQUIRED COMPONENTS uc i18n GLOBAL)
tenace_layer(message USES tenace_base tenace_icu EXCEPT icu_page.cc without_icu.cc)

# The client library takes the objects of tenace_without_icu, so the linker leaves out tenace_icu, and ICU.
add_library(tenace_icu STATIC icu_page.cc)
target_link_libraries(tenace_icu PRIVATE tenace_base ICU::uc)
add_library(tenace_without_icu OBJECT without_icu.cc)
target_link_libraries(tenace_without_icu PRIVATE tenace_base)
