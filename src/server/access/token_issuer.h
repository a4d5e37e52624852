#pragma once

#include <string>
#include <vector>

namespace tenace {

// Someone whose tokens the queue manager accepts: a JWKS stanza of qm.ini.
struct TokenIssuer {
  std::string name;      // A token's iss.
  std::string key_file;  // JWKS or PEM.
  std::string audience;  // What a token's aud must have. Empty stands for the queue manager's name.
  std::string user_claim = "sub";
};
using TokenIssuers = std::vector<TokenIssuer>;

}  // namespace tenace
