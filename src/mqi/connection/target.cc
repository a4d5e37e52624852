#include "mqi/connection/target.h"

#include "base/text.h"

namespace tenace {

Result<ClientChannel> parse_mqserver(std::string_view text) {
  // A channel's name may hold slashes itself, so the transport marks the place to cut.
  constexpr std::string_view kTransport = "/TCP/";
  const size_t cut = to_upper(text).rfind(kTransport);
  ClientChannel channel;
  if (cut != std::string::npos) {
    channel.name = trim(text.substr(0, cut));
    channel.connection_name = trim(text.substr(cut + kTransport.size()));
  }
  if (!is_object_name(channel.name, MQ_CHANNEL_NAME_LENGTH) || channel.connection_name.empty()) {
    return Error{MQRC_Q_MGR_NAME_ERROR, "MQSERVER must look like CHANNEL/TCP/host(port)"};
  }
  return channel;
}

}  // namespace tenace
