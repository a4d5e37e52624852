#pragma once

#include <span>
#include <string_view>

#include "catalog/attributes.h"

// The vocabulary in which tables of attributes are written.
namespace tenace::rows {

using namespace kinds;

inline constexpr int32_t kNineNines = 999'999'999;
inline constexpr int32_t kSixNines = 999'999;
inline constexpr int32_t kDefaultMessageLength = 4 << 20;
inline constexpr int32_t kLongestMessage = 100 << 20;

struct Row : Attribute {
  template <typename T>
  constexpr Row with(T Attribute::* field, T value) const {
    Row changed = *this;
    changed.*field = value;
    return changed;
  }

  constexpr Row no_effect() const { return with(&Attribute::effect, Effect::kNone); }
  constexpr Row restricts() const { return with(&Attribute::effect, Effect::kRestricts); }
  constexpr Row read_only() const { return with(&Attribute::role, Role::kReadOnly); }
  constexpr Row live() const { return with(&Attribute::role, Role::kLive); }
  constexpr Row is_name() const { return with(&Attribute::role, Role::kName); }
  constexpr Row is_subtype() const { return with(&Attribute::role, Role::kSubtype); }
  constexpr Row hidden() const { return with(&Attribute::secret, true); }
  constexpr Row variable() const { return with(&Attribute::unpadded, true); }
  constexpr Row or_words(std::span<const Word> list) const { return with(&Attribute::words, list); }
  constexpr Row list_of(int32_t most) const {
    return with(&Attribute::type, is_numeric() ? ValueType::kIntegerList : ValueType::kTextList)
        .with(&Attribute::max_items, most);
  }
};

constexpr Row number(std::string_view name, Selector selector, Kinds of, int32_t min, int32_t max,
                     int32_t initial) {
  return {{name, selector, of, ValueType::kInteger, min, max, {}, initial}};
}

constexpr Row count(std::string_view name, Selector selector, Kinds of = kAny, int32_t initial = 0) {
  return number(name, selector, of, 0, kNineNines, initial);
}

constexpr Row choice(std::string_view name, Selector selector, Kinds of, std::span<const Word> words,
                     int32_t initial) {
  return number(name, selector, of, 0, -1, initial).or_words(words);
}

// The default is the first word.
constexpr Row choice(std::string_view name, Selector selector, Kinds of, std::span<const Word> words) {
  return choice(name, selector, of, words, words.front().value);
}

constexpr Row flag(std::string_view name, Selector selector, Kinds of, std::span<const Word> words,
                   int32_t initial) {
  return choice(name, selector, of, words, initial).with(&Attribute::type, ValueType::kFlag);
}

constexpr Row text(std::string_view name, Selector selector, Kinds of, int32_t width,
                   std::string_view initial = "") {
  return {{name, selector, of, ValueType::kText, 0, width, {}, 0, initial}};
}

constexpr Row object_name(std::string_view name, Selector selector, Kinds of, std::string_view initial = "") {
  return text(name, selector, of, MQ_OBJECT_NAME_LENGTH, initial).with(&Attribute::names_object, true);
}

constexpr Row bytes(std::string_view name, Selector selector, Kinds of, int32_t width) {
  return text(name, selector, of, width).with(&Attribute::type, ValueType::kBytes);
}

inline constexpr Word kNoYes[] = {{"NO", 0}, {"YES", 1}};
inline constexpr Word kDisabledEnabled[] = {{"DISABLED", 0}, {"ENABLED", 1}};
inline constexpr Word kMonitoring[] = {{"QMGR", MQMON_Q_MGR},
                                       {"OFF", MQMON_OFF},
                                       {"LOW", MQMON_LOW},
                                       {"MEDIUM", MQMON_MEDIUM},
                                       {"HIGH", MQMON_HIGH}};
inline constexpr Word kStartControl[] = {{"MANUAL", MQSVC_CONTROL_MANUAL},
                                         {"QMGR", MQSVC_CONTROL_Q_MGR},
                                         {"STARTONLY", MQSVC_CONTROL_Q_MGR_START}};
inline constexpr Word kQueueTypes[] = {
    {"QLOCAL", MQQT_LOCAL}, {"QMODEL", MQQT_MODEL}, {"QALIAS", MQQT_ALIAS}, {"QREMOTE", MQQT_REMOTE}};
inline constexpr Word kDataCompression[] = {{"NONE", MQCOMPRESS_NONE},
                                            {"RLE", MQCOMPRESS_RLE},
                                            {"ZLIBFAST", MQCOMPRESS_ZLIBFAST},
                                            {"ZLIBHIGH", MQCOMPRESS_ZLIBHIGH},
                                            {"LZ4FAST", MQCOMPRESS_LZ4FAST},
                                            {"LZ4HIGH", MQCOMPRESS_LZ4HIGH},
                                            {"ANY", MQCOMPRESS_ANY}};
inline constexpr Word kChannelTypes[] = {
    {"SDR", MQCHT_SENDER},      {"SVR", MQCHT_SERVER},        {"RCVR", MQCHT_RECEIVER},
    {"RQSTR", MQCHT_REQUESTER}, {"SVRCONN", MQCHT_SVRCONN},   {"CLNTCONN", MQCHT_CLNTCONN},
    {"CLUSSDR", MQCHT_CLUSSDR}, {"CLUSRCVR", MQCHT_CLUSRCVR}, {"AMQP", MQCHT_AMQP}};
inline constexpr Word kSpeeds[] = {{"FAST", MQNPMS_FAST}, {"NORMAL", MQNPMS_NORMAL}};
inline constexpr Word kTransports[] = {
    {"TCP", MQXPT_TCP}, {"LU62", MQXPT_LU62}, {"NETBIOS", MQXPT_NETBIOS}, {"SPX", MQXPT_SPX}};

// The parts of the attribute table.
std::span<const Row> queue_manager_rows();
std::span<const Row> queue_rows();
std::span<const Row> channel_rows();
std::span<const Row> topic_rows();
std::span<const Row> security_rows();
std::span<const Row> other_rows();

}  // namespace tenace::rows
