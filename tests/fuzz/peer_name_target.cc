// SSLPEER patterns, and the text of a certificate as the name that they are tried on.
#include "base/peer_name.h"
#include "fuzz/targets.h"

namespace tenace::fuzz {

void fuzz_peer_name(std::string_view input) {
  const bool matches = peer_name_matches(input, "CN=QM1,OU=Retail,OU=Cards,O=Bank\\, Ltd");
  TENACE_CHECK(!matches || check_peer_pattern(input).ok());
  const std::string name = format_peer_name({{"CN", std::string(input)}, {"O", "Other"}});
  TENACE_CHECK(peer_name_matches(name, name) && !peer_name_matches("O=Bank", name));
}

std::vector<std::string> peer_name_seeds() { return {"CN=QM*; OU=*tail, O=\"Bank, Ltd\"", "e=a\\,b,SP=*x*"}; }

}  // namespace tenace::fuzz
