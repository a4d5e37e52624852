#pragma once

#include <cstdint>
#include <string>

#include "catalog/catalog.h"
#include "wire/initial_data.h"

// What the two ends of a message channel say to each other first, and what follows from it.
namespace tenace::mca {

// Why one end calls the other.
enum class Purpose : uint8_t { kSend, kRequest, kPing };

bool is_sending_end(const Object& channel);    // SDR, SVR or CLUSSDR.
bool is_receiving_end(const Object& channel);  // RCVR, RQSTR or CLUSRCVR.
// The channel's XMITQ, if that is a local queue with USAGE(XMITQ).
const Object* transmission_queue(const Catalog& catalog, const Object& channel);

InitialData make_proposal(const Catalog& catalog, const Object& channel, Purpose purpose);
Purpose purpose_of(const InitialData& proposal);
InitialData make_answer(const Catalog& catalog, const Object& channel, const InitialData& proposal);

// Whether the partner's INITIAL_DATA is that of a Tenace queue manager with usable values.
Status check_partner(const InitialData& theirs);

struct Agreement {
  std::string partner;
  std::string partner_id;
  std::string partner_product;
  int32_t partner_ccsid = 0;
  Compression compression = Compression::kNone;
  uint32_t batch_size = 1;
  uint32_t max_message_bytes = 0;
  uint32_t transmission_bytes = kTransmissionBytes;
  uint32_t sequence_wrap = 0;
  uint32_t heartbeat_s = 0;
  bool fast = false;  // Non-persistent messages travel outside the batch's unit of work.
};

// `theirs` is the partner's proposal or answer; `answer` holds the agreed values.
Agreement agreement_from(const InitialData& theirs, const InitialData& answer);

}  // namespace tenace::mca
