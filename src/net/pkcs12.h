#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tenace {

// The certificates of a PKCS #12 file, and the key that `label` names in any letter case, as PEM text. With
// no label, the key is the only one, or else the one with IBM's default label. An error's text goes behind
// the file's name.
Result<std::string> pkcs12_as_pem(std::string_view bytes, const std::string& password,
                                  const std::string& label);

}  // namespace tenace
