#pragma once

#include <optional>

#include "server/control_verbs.h"
#include "server/door/admission.h"
#include "server/door/attachment.h"
#include "server/door/responder.h"

namespace tenace {

// The calls that begin and end a connection, and the control call, which needs none.
class ConnectCalls {
 public:
  ConnectCalls(Responder& responder, Attachment& attachment, Admission& admission, const ControlVerbs& verbs)
      : responder_(responder), attachment_(attachment), admission_(admission), verbs_(verbs) {}

  // The MQCSP that comes before an MQCONN. It is no call, and is answered at once.
  Status on_credentials(const Segment& segment);
  void serve(ConnectCall call);
  void serve(DisconnectCall call);
  void serve(ControlCall call);

  bool disconnected() const { return disconnected_; }

 private:
  Applicant applicant() const;
  Status connect_as(Principal principal, ConnectCall& call);
  void run_control(const Principal& principal, ControlCall call);

  Responder& responder_;
  Attachment& attachment_;
  Admission& admission_;
  const ControlVerbs& verbs_;
  std::optional<ConnectionAuth> credentials_;
  bool disconnected_ = false;
};

}  // namespace tenace
