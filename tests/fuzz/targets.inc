// Each row names the functions fuzz_NAME and NAME_seeds. A new parser gets a row.
TENACE_FUZZ_TARGET(store)
TENACE_FUZZ_TARGET(wire)
TENACE_FUZZ_TARGET(session)
TENACE_FUZZ_TARGET(headers)
TENACE_FUZZ_TARGET(selector)
TENACE_FUZZ_TARGET(mqsc)
TENACE_FUZZ_TARGET(peer_name)
TENACE_FUZZ_TARGET(pcf)
