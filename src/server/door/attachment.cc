#include "server/door/attachment.h"

#include "admin/control.h"
#include "engine/engine.h"

namespace tenace {

Status Attachment::connect(ConnectRequest request) {
  TENACE_CHECK(!connected());
  application_ = request.application;
  user_ = request.principal.user;
  const Result<ConnectionId> id = engine_.connect(std::move(request));
  if (!id.ok()) budget_.release_connection();
  TENACE_ASSIGN(id_, id);
  return {};
}

void Attachment::forget() {
  if (std::exchange(id_, 0) != 0) budget_.release_connection();
}

void Attachment::abandon() {
  if (connected()) engine_.abandon(id_);
  forget();
}

std::string Attachment::identifier() const { return connection_id(engine_.catalog().name(), id_); }

}  // namespace tenace
