#pragma once

#include <string>
#include <string_view>

// A caller names its channel in the TLS hello, as IBM MQ does, so that the other end can choose a
// certificate.
namespace tenace {

// TO.QM1 is "to2e-qm1.chl.mq.ibm.com". The name is never looked up.
std::string server_name_of(std::string_view channel);
// Empty if the name is no channel's.
std::string channel_of_server_name(std::string_view name);
// Empty if these first bytes of a caller give none.
std::string server_name_in(std::string_view hello);

}  // namespace tenace
