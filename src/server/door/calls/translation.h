#pragma once

#include "engine/calls.h"
#include "wire/calls.h"

// Between the MQI's structures on the wire and the engine's requests and replies.
namespace tenace {

void take_outcome(CallHeader& call, const Outcome& outcome);

OpenRequest open_request(const ObjectDescriptor& object, int32_t options);
void take_open_reply(OpenCall& call, const OpenReply& reply);

SubscribeRequest subscribe_request(const SubscribeCall& call);
void take_subscribe_reply(SubscribeCall& call, const SubscribeReply& reply);

void take_put_reply(PutCall& call, const PutReply& reply);
void take_put_reply(Put1Call& call, const PutReply& reply);

GetRequest get_request(const GetCall& call);
void take_get_reply(GetCall& call, const GetReply& reply);

void take_inquire_reply(InquireCall& call, InquireReply& reply);

}  // namespace tenace
