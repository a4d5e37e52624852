#pragma once

#include <functional>
#include <string>

#include "mqi/verbs.h"

namespace tenace {

// The verbs that move messages: Tenace's own, or those of a library that a user names.
struct MqiLibrary {
  // The library is never unloaded, since it may have started threads.
  static Result<MqiLibrary> load(const std::string& path);

  std::function<decltype(mq_connx)> connx = mq_connx;
  std::function<decltype(mq_disc)> disc = mq_disc;
  std::function<decltype(mq_open)> open = mq_open;
  std::function<decltype(mq_close)> close = mq_close;
  std::function<decltype(mq_inq)> inq = mq_inq;
  std::function<decltype(mq_get)> get = mq_get;
  std::function<decltype(mq_put)> put = mq_put;
  std::function<decltype(mq_cmit)> cmit = mq_cmit;
  std::function<decltype(mq_back)> back = mq_back;
};

}  // namespace tenace
