#include "auth/right_names.h"

#include <algorithm>

#include <fmt/core.h>

namespace tenace {
namespace {

constexpr uint32_t kContextRights = kPassIdentityRight | kPassAllRight | kSetIdentityRight | kSetAllRight;
constexpr uint32_t kDefinitionRights = kCreateRight | kDeleteRight | kDisplayRight | kChangeRight;
constexpr uint32_t kQueueRights =
    kBrowseRight | kGetRight | kPutRight | kInquireRight | kSetRight | kContextRights | kClearRight;

struct AuthorityType {
  int32_t value;
  std::optional<ObjectType> type;
  uint32_t rights;  // Beside kDefinitionRights.
};
constexpr AuthorityType kAuthorityTypes[] = {
    {MQOT_Q, ObjectType::kQueue, kQueueRights},
    {MQOT_Q_MGR, ObjectType::kQueueManager,
     kConnectRight | kInquireRight | kSetRight | kAlternateUserRight | kContextRights | kControlRight |
         kSystemRight},
    {MQOT_TOPIC, ObjectType::kTopic,
     kPublishRight | kSubscribeRight | kResumeRight | kContextRights | kClearRight | kControlRight},
    {MQOT_CHANNEL, ObjectType::kChannel, kControlRight | kControlExtendedRight},
    {MQOT_CLNTCONN_CHANNEL, ObjectType::kClientChannel, 0},
    {MQOT_LISTENER, ObjectType::kListener, kControlRight},
    {MQOT_SERVICE, ObjectType::kService, kControlRight},
    {MQOT_NAMELIST, ObjectType::kNamelist, kInquireRight},
    {MQOT_PROCESS, ObjectType::kProcess, kInquireRight | kSetRight},
    {MQOT_AUTH_INFO, ObjectType::kAuthInfo, kInquireRight},
    {MQOT_COMM_INFO, ObjectType::kCommInfo, kInquireRight},
    {MQOT_REMOTE_Q_MGR_NAME, std::nullopt, kQueueRights}};

// By MQAUTH_* value, from 0.
constexpr uint32_t kRightOfAuthority[] = {0,
                                          kAlternateUserRight,
                                          kBrowseRight,
                                          kChangeRight,
                                          kClearRight,
                                          kConnectRight,
                                          kCreateRight,
                                          kDeleteRight,
                                          kDisplayRight,
                                          kGetRight,
                                          kInquireRight,
                                          kPutRight,
                                          kPassAllRight,
                                          kPassIdentityRight,
                                          kSetRight,
                                          kSetAllRight,
                                          kSetIdentityRight,
                                          kControlRight,
                                          kControlExtendedRight,
                                          kPublishRight,
                                          kSubscribeRight,
                                          kResumeRight,
                                          kSystemRight};
static_assert(std::size(kRightOfAuthority) == MQAUTH_SYSTEM + 1);

}  // namespace

int32_t authority_type_of(ObjectType type) {
  const auto* found = std::ranges::find(kAuthorityTypes, std::optional(type), &AuthorityType::type);
  return found == std::end(kAuthorityTypes) ? MQOT_NONE : found->value;
}

std::string_view authority_type_word(int32_t authority_type) {
  const auto* found = std::ranges::find(kAuthorityObjectTypes, authority_type, &Word::value);
  return found == std::end(kAuthorityObjectTypes) ? "" : found->name;
}

Result<uint32_t> rights_from(const std::vector<int32_t>& authorities, int32_t authority_type) {
  const auto* type = std::ranges::find(kAuthorityTypes, authority_type, &AuthorityType::value);
  TENACE_CHECK(type != std::end(kAuthorityTypes));
  const uint32_t possible = type->rights | kDefinitionRights;
  uint32_t rights = 0;
  for (const int32_t authority : authorities) {
    if (authority == MQAUTH_ALL) {
      rights |= possible & ~kCreateRight;
    } else if (authority == MQAUTH_ALL_MQI) {
      rights |= possible & kMqiRights;
    } else if (authority == MQAUTH_ALL_ADMIN) {
      rights |= possible & ~(kMqiRights | kCreateRight | kSystemRight);
    } else {
      rights |= std::span(kRightOfAuthority)[authority];
    }
  }
  if ((rights & ~possible) == 0) return rights;
  return Error{MQRCCF_AUTH_VALUE_ERROR,
               fmt::format("OBJTYPE({}) has no authority {}. It has {}.", authority_type_word(authority_type),
                           rights_text(rights & ~possible), rights_text(possible))};
}

std::vector<int32_t> authorities_from(uint32_t rights) {
  std::vector<int32_t> authorities;
  for (int32_t authority = 1; authority <= MQAUTH_SYSTEM; ++authority) {
    if ((rights & kRightOfAuthority[authority]) != 0) authorities.push_back(authority);
  }
  return authorities.empty() ? std::vector<int32_t>{MQAUTH_NONE} : authorities;
}

std::string rights_text(uint32_t rights) {
  std::string text;
  for (const int32_t authority : authorities_from(rights)) {
    text.append(text.empty() ? "" : ",")
        .append(std::ranges::find(kAuthorityWords, authority, &Word::value)->name);
  }
  return text;
}

}  // namespace tenace
