// A note between a member and a full repository, and what the directory and name resolution make of its
// record.
#include "catalog/resolve.h"
#include "catalog/topic_tree.h"
#include "channel/cluster/notes.h"
#include "fuzz/targets.h"

namespace tenace::fuzz {
namespace {

ClusterRecord cluster_record_of(const Object& object, const std::string& owner) {
  return {
      .key = {object.type(), object.name(), "C", owner}, .owner_id = "id", .version = 1, .object = object};
}

std::string body_of_note(const mca::ClusterNote& note) {
  std::string segment;
  mca::append_note(segment, note);
  return segment.substr(SegmentHeader().size());
}

}  // namespace

void fuzz_cluster_note(std::string_view input) {
  const Result<mca::ClusterNote> note = mca::read_note(input);
  if (!note.ok() || !note->record) return;
  const ClusterRecord& record = *note->record;
  const Result<ClusterRecord> again = decode_cluster_record(encode_cluster_record(record));
  TENACE_CHECK(again.ok() && *again == record && !again->supersedes(record));

  Catalog catalog;
  catalog.put(Object(ObjectType::kQueueManager, 0, "A"));
  for (const std::string member : {"A", "B"})
    catalog.put(cluster_record_of(Object(ObjectType::kChannel, MQCHT_CLUSRCVR, "TO." + member), member));
  catalog.put(record);
  resolve(catalog, record.key.name, "");
  resolve(catalog, "Q", record.key.name);
  resolve(catalog, "Q", record.key.owner);
  resolve_topic(catalog, record.key.name, "a/b");
  catalog.erase(record.key);
}

std::vector<std::string> cluster_note_seeds() {
  Object topic(ObjectType::kTopic, 0, "T"), channel(ObjectType::kChannel, MQCHT_CLUSRCVR, "TO.B");
  topic.set(MQCA_TOPIC_STRING, "a");
  channel.set(MQIACH_CLWL_CHANNEL_WEIGHT, 7);
  std::vector<std::string> seeds = {body_of_note({mca::ClusterNote::kQuestion, "C", "Q", 1})};
  for (const Object& object : {topic, channel, Object(ObjectType::kQueue, MQQT_REMOTE, "Q")})
    seeds.push_back(body_of_note(
        {.kind = mca::ClusterNote::kRecord, .cluster = "C", .record = cluster_record_of(object, "B")}));
  return seeds;
}

}  // namespace tenace::fuzz
