#include "web/receipts.h"

#include <fmt/core.h>

#include "base/text.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr size_t kRunBytes = 8;

Error outcome_unknown() {
  return {kOutcomeUnknown,
          "The queue manager has restarted since this action was first asked for, or no longer remembers it. "
          "It may have happened, so it was not repeated. Look before you ask again."};
}

std::string outline_of(const HttpRequest& request) {
  std::string target = request.method;
  for (const std::string& segment : request.path) target.append("/").append(segment);
  for (const auto& [name, value] : request.query) target.append("&").append(name).append("=").append(value);
  const std::hash<std::string_view> hash;
  return fmt::format("{} {} {}", hash(target), request.body.size(),
                     hash(std::string_view(request.body).substr(0, kMaxCommandBodyBytes)));
}

}  // namespace

Receipts::Receipts(Random& random) : run_(to_hex(random.bytes(kRunBytes)) + ".") {}

std::string Receipts::stamp() const { return run_ + std::to_string(forgotten_ + order_.size()); }

bool Receipts::remembers_since(std::string_view stamp) const {
  return stamp.starts_with(run_) &&
         std::cmp_greater_equal(parse_integer(stamp.substr(run_.size())).value_or(-1), forgotten_);
}

Result<std::optional<std::string>> Receipts::begin(const std::string& user,
                                                   const std::shared_ptr<Exchange>& exchange) {
  const HttpRequest& request = exchange->request;
  const std::string& key = *request.header(kActionKeyHeader);
  if (key.empty() || key.size() > kMaxActionKeyBytes)
    return bad_request(fmt::format("Idempotency-Key must have 1 to {} characters.", kMaxActionKeyBytes));
  const std::string name = key + "\n" + user;
  if (const auto found = receipts_.find(name); found != receipts_.end()) {
    Receipt& receipt = found->second;
    if (receipt.request != outline_of(request))
      return bad_request("This Idempotency-Key was used for another request. Give each action its own.");
    std::erase_if(receipt.repeats, [](const auto& repeat) { return !repeat->open(); });
    receipt.response ? exchange->respond(*receipt.response) : receipt.repeats.push_back(exchange);
    return std::optional<std::string>();
  }
  if (const std::string* first_try = request.header(kStampHeader); first_try && !remembers_since(*first_try))
    return outcome_unknown();
  while (order_.size() >= kMaxReceipts || bytes_ > kMaxReceiptBytes) {
    if (!receipts_.at(order_.front()).response) return Error{kOverloaded, "Too many actions are under way."};
    forget_oldest();
  }
  receipts_[name].request = outline_of(request);
  order_.push_back(name);
  ++unfinished_;
  return std::optional(name);
}

void Receipts::finish(const std::string& name, const HttpResponse& response) {
  Receipt& receipt = receipts_.at(name);
  TENACE_CHECK(!receipt.response);
  receipt.response = response;
  bytes_ += response.body.size();
  --unfinished_;
  for (const auto& repeat : std::exchange(receipt.repeats, {})) repeat->respond(response);
}

void Receipts::forget_oldest() {
  bytes_ -= receipts_.extract(order_.front()).mapped().response->body.size();
  order_.pop_front();
  ++forgotten_;
}

}  // namespace tenace::web
