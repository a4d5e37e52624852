#pragma once

#include <optional>

#include "message/xa.h"

// How the switch libraries reach the MQI library, which owns the connections. Nothing here depends on the
// width of the transaction manager's `long`. It is private to one build of Tenace.
namespace tenace {

// The transaction manager's functions for dynamic registration.
struct Registry {
  enum class Answer : uint8_t { kNewBranch, kJoin, kResume, kNoTransaction, kRefused };

  // Asks which branch this thread's work belongs to. Unless there is one, nothing stays registered.
  Answer (*ask)(const Registry& registry, int manager_id, xa::Xid& xid);
  void* ax_reg;  // Null if the program has none of its own.
  void* ax_unreg;
};

struct SwitchCall {
  xa::Request request;
  int manager_id = 0;                  // The rmid.
  const char* open_string = nullptr;   // This and the next are for an open.
  std::optional<Registry> registry{};  // From the dynamic switch.
};

// A reply has no more XIDs than the request has room for, and each is valid.
xa::Reply call_switch(const SwitchCall& call);

}  // namespace tenace

// call_switch(), in whichever library the program's MQI calls go to: that for C or that for COBOL.
extern "C" __attribute__((visibility("default"))) void tenace_call_switch(const tenace::SwitchCall* call,
                                                                          tenace::xa::Reply* reply);
