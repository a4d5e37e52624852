tenace_layer(admin USES tenace_engine ICU::i18n ICU::uc)
