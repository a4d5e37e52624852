#pragma once

#include <optional>

#include "net/password_seal.h"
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
  // Once, before sealed credentials.
  Status offer_password_key();
  void serve(ConnectCall call);
  void serve(DisconnectCall call);
  void serve(ControlCall call);

  bool disconnected() const { return disconnected_; }

 private:
  Result<ConnectionAuth> unseal(const Segment& segment);
  Applicant applicant() const;
  Status connect_as(Principal principal, ConnectCall& call);
  void run_control(const Principal& principal, ControlCall call);

  Responder& responder_;
  Attachment& attachment_;
  Admission& admission_;
  const ControlVerbs& verbs_;
  std::optional<ConnectionAuth> credentials_;
  bool credentials_were_sealed_ = false;
  std::optional<PasswordSeal> seal_;  // It stays once its key is spent, so that a conversation costs one.
  bool disconnected_ = false;
};

}  // namespace tenace
