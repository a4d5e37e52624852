#include "web/jobs/order.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr std::string_view kJobVerbs[] = {"find", "count", "list", "delete", "move", "copy", "retry"};

Status check_members(const Json& json) {
  using enum Json::Kind;
  constexpr std::pair<std::string_view, Json::Kind> kMembers[] = {
      {"action", kText},   {"where", kObject}, {"chosen", kArray}, {"after", kArray}, {"skip", kInteger},
      {"limit", kInteger}, {"counted", kText}, {"apart", kBool},   {"to", kText},     {"keep", kBool}};
  for (const auto& [name, value] : json.members()) {
    if (std::ranges::count(kMembers, std::pair(std::string_view(name), value.kind())) == 0 ||
        value.integer() < 0)
      return bad_request("A job has no member '" + name + "' that takes this value. See /openapi.json.");
    if (value.items().size() > kMaxChosenMessages)
      return bad_request(fmt::format("{} may name at most {} messages.", name, kMaxChosenMessages));
  }
  return {};
}

Status read_choice(const Json& json, Order& order) {
  TENACE_ASSIGN(order.criteria, Criteria::from_json(json["where"]));
  if (!json["chosen"].is_null()) order.chosen.emplace();
  for (const Json& item : json["chosen"].items()) {
    TENACE_ASSIGN(const uint64_t token, parse_token(item["token"].text()));
    TENACE_ASSIGN(std::string id, parse_id("message id", item["id"].text()));
    if (std::ranges::count(*order.chosen, token, &Order::Chosen::token) == 0)
      order.chosen->push_back({token, std::move(id)});
  }
  for (const Json& item : json["after"].items()) {
    TENACE_ASSIGN(const uint64_t token, parse_token(item.text()));
    order.after.push_back(token);
  }
  order.keep = json["keep"].boolean() && order.action == Order::kCount;
  order.counted = json["counted"].text();
  if (order.changes() && !order.chosen && order.counted.empty())
    return bad_request(
        "Name the messages in chosen, or count them first with keep and give its id as counted.");
  return {};
}

Status read_destination(std::string_view text, Order& order) {
  const std::vector<std::string_view> names = split(trim(text), '@');
  const bool sends = order.changes() && order.action != Order::kDelete;
  if (!sends || (order.action == Order::kRetry && trim(text).empty())) return {};
  if (names.size() > 2 || !is_object_name(names.front()) || !is_object_name(names.back()))
    return bad_request("The destination must be QUEUE or QUEUE@QMGR.");
  order.to = names.front();
  if (names.size() == 2) order.to_queue_manager = names.back();
  return {};
}

}  // namespace

Result<Order> Order::from_json(std::string queue, const Json& json) {
  TENACE_TRY(check_members(json));
  const auto* verb = std::ranges::find(kJobVerbs, json["action"].text());
  if (verb == std::end(kJobVerbs))
    return bad_request("action must be find, count, list, delete, move, copy or retry.");
  Order order{.action = static_cast<Action>(verb - std::begin(kJobVerbs)), .queue = std::move(queue)};
  TENACE_TRY(read_choice(json, order));
  TENACE_TRY(read_destination(json["to"].text(), order));
  order.skip = json["skip"].integer();
  if (!json["limit"].is_null()) order.limit = json["limit"].integer();
  if (order.action == kFind) order.limit = std::min<uint64_t>(order.limit, kMaxPageLength);
  // Each dead letter has a destination and a reason of its own.
  order.apart = json["apart"].boolean() || order.action == kFind || order.action == kRetry;
  return order;
}

std::string_view Order::verb() const { return kJobVerbs[action]; }

}  // namespace tenace::web
