#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "catalog/object.h"

namespace tenace {

// A kind is an object type together with a subtype. It decides which attributes an object has.
using Kinds = uint32_t;  // A set of the bits below.

namespace kinds {
inline constexpr Kinds kQmgr = 1U << 0, kQlocal = 1U << 1, kQmodel = 1U << 2, kQalias = 1U << 3,
                       kQremote = 1U << 4, kSdr = 1U << 5, kSvr = 1U << 6, kRcvr = 1U << 7, kRqstr = 1U << 8,
                       kSvrconn = 1U << 9, kClntconn = 1U << 10, kClussdr = 1U << 11, kClusrcvr = 1U << 12,
                       kAmqp = 1U << 13, kListener = 1U << 14, kTopic = 1U << 15, kSub = 1U << 16,
                       kNamelist = 1U << 17, kProcess = 1U << 18, kService = 1U << 19, kIdpwos = 1U << 20,
                       kIdpwldap = 1U << 21, kCrlldap = 1U << 22, kOcsp = 1U << 23, kComminfo = 1U << 24,
                       kPolicy = 1U << 25, kChlauth = 1U << 26, kAuthrec = 1U << 27, kUser = 1U << 28;

inline constexpr Kinds kQueues = kQlocal | kQmodel | kQalias | kQremote;
inline constexpr Kinds kChannels =
    kSdr | kSvr | kRcvr | kRqstr | kSvrconn | kClntconn | kClussdr | kClusrcvr | kAmqp;
inline constexpr Kinds kAuthinfos = kIdpwos | kIdpwldap | kCrlldap | kOcsp;
inline constexpr Kinds kAny = ~Kinds{0};
}  // namespace kinds

struct Kind {
  Kinds bit;
  ObjectType type;
  int32_t subtype;
  std::string_view noun;            // As in DEFINE: "QLOCAL", "CHANNEL".
  std::string_view subtype_word;    // "SDR", "IDPWOS"; empty where the noun says it all.
  std::string_view default_object;  // Where DEFINE takes unnamed attributes from.
  std::string_view no_effect;       // Why Tenace only keeps such objects; empty if it acts on them.
};

std::span<const Kind> all_kinds();
// Null if there is no such kind.
const Kind* find_kind(ObjectType type, int32_t subtype);

}  // namespace tenace
