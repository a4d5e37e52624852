#pragma once

#include "message/charset.h"
#include "message/properties.h"

namespace tenace {

// MQGMO_CONVERT: text (MQSTR), MQ's own headers, trigger messages and PCF, in the target's character set and
// byte order. Fails with 2110 if data that needs converting has another format or is malformed, with 2111 or
// 2115 for an unknown CCSID, with 2150 for text that is cut inside a character, and with 2190 if a field
// outgrows its width. The caller then returns the message unconverted, with that warning.
Result<Content> convert_content(const Content& content, Charset target);

}  // namespace tenace
