#include "sim/mqi/letters.h"

#include <cstddef>
#include <cstring>
#include <span>

#include <fmt/core.h>

#include "base/random.h"
#include "base/text.h"
#include "message/properties.h"
#include "sim/mqi/world.h"

// Headers are laid out and skipped here by hand, so that a fault in the product's own code for them shows.
namespace tenace::sim::mqi {
namespace {

constexpr size_t kLongestData = 96 << 10;
constexpr size_t kDataInReport = 100;
constexpr std::string_view kIdPrefix = "SIM:";

template <typename T>
T load(std::string_view bytes, size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

void write_id(MQBYTE24& id, std::string_view prefix, uint32_t number) {
  std::memset(id, 0, sizeof id);
  std::memcpy(id, prefix.data(), prefix.size());
  std::memcpy(id + prefix.size(), &number, sizeof number);
}

uint32_t serial_in(const MQBYTE24& id) {
  return bytes_of(id).starts_with(kIdPrefix) ? load<uint32_t>(bytes_of(id), kIdPrefix.size()) : 0;
}

std::string properties_header(const Letter& letter) {
  std::string folder = fmt::format("<usr><colour>{}</colour><n dt=\"i4\">{}</n></usr>",
                                   kColours[letter.colour], letter.number);
  folder.resize((folder.size() + 3) / 4 * 4, ' ');
  MQRFH2 header = {MQRFH2_DEFAULT};
  const auto length = static_cast<MQLONG>(folder.size());
  header.StrucLength = static_cast<MQLONG>(sizeof header + sizeof length) + length;
  header.CodedCharSetId = 1208;
  return std::string(bytes_of(header)).append(bytes_of(length)).append(folder);
}

// Takes one header off `data`, and says what follows it. False if `format` is not a header's.
Result<bool> skip_header(std::string_view& format, std::string_view& data) {
  const bool is_dead_letter = format == MQFMT_DEAD_LETTER_HEADER;
  if (!is_dead_letter && format != MQFMT_RF_HEADER_2) return false;
  const Error missing{.text = "a format names a header that is not there"};
  if (data.size() < sizeof(MQRFH2) || !data.starts_with(is_dead_letter ? MQDLH_STRUC_ID : MQRFH_STRUC_ID))
    return missing;
  const size_t length = is_dead_letter ? sizeof(MQDLH) : load<uint32_t>(data, offsetof(MQRFH2, StrucLength));
  if (length < sizeof(MQRFH2) || length > data.size()) return missing;
  format = data.substr(is_dead_letter ? offsetof(MQDLH, Format) : offsetof(MQRFH2, Format), MQ_FORMAT_LENGTH);
  data.remove_prefix(length);
  return true;
}

Status note_properties(const Message& message, Sighting& sighting) {
  const Result<Properties> properties = read_properties({format_of(message.md()), message.body()});
  if (!properties.ok()) return Error{.text = "a message's properties cannot be read"};
  for (const Property& property : *properties) {
    if (property.name == "colour")
      sighting.colour = static_cast<int>(std::ranges::find(kColours, property.value) - kColours.begin());
    if (property.name == "n") sighting.number = static_cast<int>(property_integer(property));
    if (property.name == "MQSubUserData")
      sighting.subscription = static_cast<int>(parse_integer(property.value).value_or(-1));
    if (property.name == "MQIsRetained" && property_integer(property) != 0)
      sighting.role = Role::kRetainedPublication;
  }
  if (sighting.subscription >= 0 && sighting.role == Role::kOriginal) sighting.role = Role::kPublication;
  return {};
}

Status compare_report_data(const Sighting& sighting, const Letter& letter, std::string_view part,
                           bool joined) {
  const auto asks = [&](int32_t coa, int32_t cod, int32_t expiry, int32_t exception) {
    const int32_t option =
        std::array{coa, cod, expiry,
                   exception}[static_cast<size_t>(sighting.role) - static_cast<size_t>(Role::kArrivalReport)];
    return (letter.report & option) == option;
  };
  if (asks(MQRO_COA_WITH_FULL_DATA, MQRO_COD_WITH_FULL_DATA, MQRO_EXPIRATION_WITH_FULL_DATA,
           MQRO_EXCEPTION_WITH_FULL_DATA)) {
    if (sighting.data == part) return {};
  } else if (asks(MQRO_COA_WITH_DATA, MQRO_COD_WITH_DATA, MQRO_EXPIRATION_WITH_DATA,
                  MQRO_EXCEPTION_WITH_DATA)) {
    // Joined reports have each segment's bytes at its offset, and the segments' sizes are not known here.
    if (sighting.data == part.substr(0, kDataInReport)) return {};
    if (joined && !sighting.data.empty() && sighting.data[0] == part[0]) return {};
  } else if (sighting.data.empty() || (joined && all_zero(sighting.data))) {
    return {};
  }
  return Error{.text = "a report does not hold the data that was asked for"};
}

bool levels_cover(std::span<const std::string_view> pattern, std::span<const std::string_view> topic) {
  if (pattern.empty()) return topic.empty();
  if (pattern[0] == "#")
    return levels_cover(pattern.subspan(1), topic) ||
           (!topic.empty() && levels_cover(pattern, topic.subspan(1)));
  return !topic.empty() && (pattern[0] == "+" || pattern[0] == topic[0]) &&
         levels_cover(pattern.subspan(1), topic.subspan(1));
}

}  // namespace

const std::array<SelectorRule, 6> kSelectors = {{
    {"", [](const Letter&) { return true; }},
    {"colour = 'none'", [](const Letter&) { return false; }},
    {"colour = 'red'", [](const Letter& letter) { return letter.colour == 0; }},
    {"n > 4", [](const Letter& letter) { return letter.colour >= 0 && letter.number > 4; }},
    {"colour IS NULL", [](const Letter& letter) { return letter.colour < 0; }},
    {"colour = 'blue' OR n < 3",
     [](const Letter& letter) { return letter.colour == 1 || (letter.colour >= 0 && letter.number < 3); }},
}};

bool pattern_covers(std::string_view pattern, std::string_view topic) {
  return levels_cover(split(pattern, '/'), split(topic, '/'));
}

std::string data_for(uint32_t serial, size_t size) {
  static const std::string noise = SeededRandom(1).bytes(2 * kLongestData);
  TENACE_CHECK(size <= kLongestData);
  std::string data = noise.substr(size_t{serial} * 7919 % kLongestData, size);
  std::memcpy(data.data(), &serial, std::min(size, sizeof serial));
  return data;
}

void set_message_id(MQMD& md, uint32_t serial) { write_id(md.MsgId, kIdPrefix, serial); }
void set_correlation_id(MQMD& md, int tag) { write_id(md.CorrelId, "TAG:", tag); }

PutRequest compose(const Letter& letter, Range range) {
  PutRequest request;
  MQMD& md = request.md;
  set_message_id(md, letter.serial);
  if (letter.tag != 0) set_correlation_id(md, letter.tag);
  md.Persistence = letter.persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
  md.Priority = letter.priority;
  md.Expiry = letter.expiry;
  request.delay_ms = letter.delay_ms;
  md.Report = letter.report;
  if (letter.report != MQRO_NONE) {
    set_field(md.ReplyToQ, "REPLIES");
    set_field(md.ReplyToQMgr, node_name(letter.reply_node));
  }
  if (letter.group != 0) md.MsgFlags |= letter.ends_group() ? MQMF_LAST_MSG_IN_GROUP : MQMF_MSG_IN_GROUP;
  if (letter.segmented) md.MsgFlags |= range.end == letter.end() ? MQMF_LAST_SEGMENT : MQMF_SEGMENT;
  if (letter.divisible) md.MsgFlags |= MQMF_SEGMENTATION_ALLOWED;
  if (letter.group != 0 || letter.segmented)
    write_id(md.GroupId, "GRP:", letter.group != 0 ? letter.group : letter.serial);
  md.MsgSeqNumber = letter.sequence();
  md.Offset = static_cast<MQLONG>(range.begin);
  std::string body;
  if (letter.colour >= 0) {
    set_field(md.Format, MQFMT_RF_HEADER_2);
    body = properties_header(letter);
  }
  request.body = SharedBytes(std::move(body.append(letter.data, range.begin, range.end - range.begin)));
  return request;
}

void address_by_hand(PutRequest& request, const std::string& queue, const std::string& queue_manager) {
  MQXQH header = {MQXQH_DEFAULT};
  set_field(header.RemoteQName, queue);
  set_field(header.RemoteQMgrName, queue_manager);
  request.md.CodedCharSetId = 1208;
  std::memcpy(&header.MsgDesc, &request.md, sizeof header.MsgDesc);
  header.MsgDesc.Version = MQMD_VERSION_1;
  set_field(request.md.Format, MQFMT_XMIT_Q_HEADER);
  request.body = SharedBytes(std::string(bytes_of(header)).append(request.body.view()));
}

std::string_view describe(Role role) {
  constexpr std::string_view kNames[] = {"original", "stream copy", "publication",   "retained publication",
                                         "COA",      "COD",         "expiry report", "exception report"};
  return kNames[static_cast<size_t>(role)];
}

Range Sighting::range_in(const Letter& letter) const {
  const MQMD& md = message.md();
  if ((md.MsgFlags & MQMF_SEGMENT) == 0) return {0, letter.end()};
  const auto begin = static_cast<uint32_t>(md.Offset);
  return {begin, begin + static_cast<uint32_t>(is_report(role) ? md.OriginalLength : data.size())};
}

Result<Sighting> examine(const Message& message, bool dead_letter) {
  const MQMD& md = message.md();
  Sighting sighting{.message = message, .data = message.body().view()};
  std::string_view format = bytes_of(md.Format);
  if (dead_letter) {
    if (format != MQFMT_DEAD_LETTER_HEADER || sighting.data.size() < sizeof(MQDLH))
      return Error{.text = "a dead letter does not start with an MQDLH"};
    const auto header = load<MQDLH>(sighting.data);
    sighting.undelivered_to = field_text(header.DestQName);
    sighting.undelivered_for = header.Reason;
  }
  for (bool more = true; more;) {
    TENACE_ASSIGN(more, skip_header(format, sighting.data));
  }
  if (md.MsgType == MQMT_REPORT) {
    sighting.serial = serial_in(md.CorrelId);
    sighting.role = md.Feedback == MQFB_COA          ? Role::kArrivalReport
                    : md.Feedback == MQFB_COD        ? Role::kDeliveryReport
                    : md.Feedback == MQFB_EXPIRATION ? Role::kExpiryReport
                                                     : Role::kExceptionReport;
    return sighting;
  }
  if (sighting.data.size() < message.body().size()) TENACE_TRY(note_properties(message, sighting));
  const bool published = sighting.role != Role::kOriginal && sighting.data.size() >= sizeof sighting.serial;
  sighting.serial = published ? load<uint32_t>(sighting.data) : serial_in(md.MsgId);
  return sighting;
}

Status compare(const Sighting& sighting, const Letter& letter, bool joined) {
  const MQMD& md = sighting.message.md();
  const Range range = sighting.range_in(letter);
  if (range.begin >= range.end || range.end > letter.end())
    return Error{.text = "a segment or its report does not lie within its message"};
  const std::string_view part = std::string_view(letter.data).substr(range.begin, range.end - range.begin);
  if (md.Persistence != (letter.persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT))
    return Error{.text = "a message's persistence changed"};
  if (md.Priority != letter.priority) return Error{.text = "a message's priority changed"};
  if (md.MsgSeqNumber != letter.sequence() || ((md.MsgFlags & MQMF_MSG_IN_GROUP) != 0) != (letter.group != 0))
    return Error{.text = "a message's place in its group changed"};
  if (is_report(sighting.role)) return compare_report_data(sighting, letter, part, joined);
  if (sighting.data != part) return Error{.text = "a message's data changed"};
  const bool may_lack_properties = letter.divisible && range.begin > 0 && sighting.colour < 0;
  if (!may_lack_properties && (sighting.colour != letter.colour || sighting.number != letter.number))
    return Error{.text = "a message's properties changed"};
  MQMD put = default_descriptor();
  if (letter.tag != 0) set_correlation_id(put, letter.tag);
  if (sighting.role == Role::kOriginal && bytes_of(md.CorrelId) != bytes_of(put.CorrelId))
    return Error{.text = "a message's CorrelId changed"};
  return {};
}

}  // namespace tenace::sim::mqi
