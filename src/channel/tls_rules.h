#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "catalog/object.h"
#include "net/address.h"
#include "wire/flows.h"

namespace tenace::mca {

// Why a peer that called may not run a channel.
struct Refusal {
  StatusCode code;
  std::string_view id;  // For the log.
  std::string text;
};

// Holds the connection of a peer that called against the channel's SSLCIPH, SSLCAUTH and SSLPEER. For
// channels of every type.
std::optional<Refusal> judge_tls(const Object& channel, const Peer& peer);

// The log's id for a connection that failed over TLS with this reason; empty for any other reason.
std::string_view tls_failure_id(Reason reason);

}  // namespace tenace::mca
