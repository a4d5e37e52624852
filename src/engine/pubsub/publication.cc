#include "engine/pubsub/publication.h"

#include <algorithm>

#include "base/text.h"
#include "message/folder.h"

namespace tenace::core {
namespace {

// Below this, the reference to a shared body and its record cost more than a copy.
constexpr size_t kShortestSharedBytes = 512;

std::string publish_folder(const std::string& topic) {
  // No property has this folder, so its marker comes off again.
  std::string folder =
      write_folders({{"psc.Command", MQTYPE_STRING, "Publish"}, {"psc.Topic", MQTYPE_STRING, topic}}).front();
  return folder.replace(0, folder.find('>') + 1, "<psc>");
}

std::string publish_name_values(const std::string& topic, bool is_retained) {
  std::string text = "MQPSCommand Publish MQPSTopic ";
  if (topic.find_first_of(" \"") == topic.npos) {
    text += topic;
  } else {
    text += '"';
    for (const char character : topic) text.append(character == '"' ? 2 : 1, character);
    text += '"';
  }
  return is_retained ? text + " MQPSPubOpts IsRetainedPub" : text;
}

bool is_pcf(const MQMD& md) {
  const std::string_view format = bytes_of(md.Format);
  return format == MQFMT_PCF || format == MQFMT_ADMIN || format == MQFMT_EVENT;
}

}  // namespace

bool is_blocked(const Route& topic, const Subscription& subscription) {
  return std::ranges::any_of(topic.path, [&](const Step& step) {
    return step.object->number(MQIA_WILDCARD_OPERATION) == MQTA_BLOCK &&
           subscription.fixed_length < step.object->text(MQCA_TOPIC_STRING).size() &&
           subscription.definition->text(MQCA_TOPIC_STRING) != topic.topic_string;
  });
}

Publication::Publication(const Route& topic, Draft draft, bool is_retained)
    : topic_(topic), is_retained_(is_retained), draft_(std::move(draft)), parts_(draft_.body()) {
  draft_.shared = nullptr;
  draft_.md.BackoutCount = 0;
  take_out_delivery_properties();
  // So that the data is the same behind the headers of every copy.
  parts_.take_in_data_folders();
  MessageParts own = parts_;
  std::ranges::move(write_folders(other_pubsub_properties_), std::back_inserter(own.property_folders()));
  draft_.set_body(own.lay_out());
}

void Publication::take_out_delivery_properties() {
  std::erase_if(parts_.property_folders(), [&](const std::string& folder) {
    Properties properties;
    if (!folder.starts_with("<mqps") || !parse_folder(folder, properties).ok()) return false;
    for (Property& property : properties) {
      if (property.name == "MQPubLevel") {
        const std::optional<int64_t> level = parse_integer(property_text(property));
        if (level && *level >= 0 && *level <= 9) forwarded_level_ = *level;
      } else if (property.name != "MQTopicString" && property.name != "MQSubUserData" &&
                 property.name != "MQIsRetained") {
        other_pubsub_properties_.push_back(std::move(property));
      }
    }
    return true;
  });
}

void Publication::share_data() {
  if (draft_.data.size() >= kShortestSharedBytes) draft_.shared = &shared_;
}

bool Publication::is_for(const Subscription& subscription, int64_t wall_ms) {
  if (subscription.expires_wall_ms <= wall_ms || is_blocked(topic_, subscription)) return false;
  if (!subscription.selector) return true;
  if (!for_selectors_) for_selectors_ = draft_.message();
  return subscription.selector(*for_selectors_);
}

Draft Publication::copy_for(const Subscription& subscription, int32_t default_priority) const {
  const Object& definition = *subscription.definition;
  Draft copy = draft_;
  MQMD& md = copy.md;
  if (const std::string& id = definition.text(MQBACF_DESTINATION_CORREL_ID); !all_zero(id)) {
    ByteReader(id).copy_to(md.CorrelId, sizeof md.CorrelId);
  }
  if (const std::string& token = definition.text(MQBACF_ACCOUNTING_TOKEN); !all_zero(token)) {
    ByteReader(token).copy_to(md.AccountingToken, sizeof md.AccountingToken);
  }
  set_field(md.ApplIdentityData, definition.text(MQCACF_APPL_IDENTITY_DATA));
  const int32_t priority = definition.number(MQIACF_PUB_PRIORITY);
  if (priority >= MQPRI_PRIORITY_AS_Q_DEF) md.Priority = priority >= 0 ? priority : default_priority;

  const int32_t style = definition.number(MQIACF_PUBSUB_PROPERTIES);
  if (style == MQPSPROP_NONE) return copy;
  const std::string& topic = topic_.topic_string;
  MessageParts parts = parts_;
  Properties properties = other_pubsub_properties_;
  if (style == MQPSPROP_COMPAT) {
    if (!is_pcf(md)) parts.add_rfh1(publish_name_values(topic, is_retained_));
  } else if (style == MQPSPROP_RFH2 && (md.MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT)) == 0) {
    // That folder counts as data, so in a segment it would spoil the offsets of the others.
    parts.add_data_folder(publish_folder(topic));
  } else {
    properties.push_back({"MQTopicString", MQTYPE_STRING, topic});
    if (const std::string& data = definition.text(MQCACF_SUB_USER_DATA); !data.empty()) {
      properties.push_back({"MQSubUserData", MQTYPE_STRING, data});
    }
    if (is_retained_)
      properties.push_back({"MQIsRetained", MQTYPE_BOOLEAN, std::string(bytes_of(MQBOOL{1}))});
    if (const int32_t level = definition.number(MQIACF_SUB_LEVEL); level > 1) {
      properties.push_back({"MQPubLevel", MQTYPE_INT32, std::string(bytes_of(level - 1))});
    }
  }
  std::ranges::move(write_folders(properties), std::back_inserter(parts.property_folders()));

  copy.set_body(parts.lay_out());
  TENACE_CHECK(copy.data.size() == draft_.data.size());
  return copy;
}

}  // namespace tenace::core
