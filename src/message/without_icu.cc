#include "message/code_page.h"

namespace tenace {

std::unique_ptr<CodePage> open_icu_page(int32_t /*ccsid*/) { return nullptr; }

}  // namespace tenace
