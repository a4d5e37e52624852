#include "channel/cluster/notes.h"

#include "base/text.h"

namespace tenace::mca {

void append_note(std::string& out, const ClusterNote& note) {
  std::string body;
  ByteWriter writer(body);
  writer.u8(note.kind);
  writer.u8(note.flag ? 1 : 0);
  writer.u64(note.serial);
  writer.counted(note.cluster);
  writer.counted(note.record ? encode_cluster_record(*note.record) : note.text);
  append_segment(out, {.type = SegmentType::kClusterNote, .flags = kWholeFlags}, body);
}

Result<ClusterNote> read_note(std::string_view body) {
  ByteReader in(body);
  ClusterNote note{.kind = static_cast<ClusterNote::Kind>(in.u8())};
  note.flag = in.u8() != 0;
  note.serial = in.u64();
  note.cluster = in.counted();
  const std::string_view content = in.counted();
  if (!in.ok() || note.kind < ClusterNote::kJoin || note.kind > ClusterNote::kAnswer ||
      !is_object_name(note.cluster))
    return protocol_error("a cluster note is malformed");
  if (note.kind == ClusterNote::kRecord) {
    TENACE_ASSIGN(note.record, decode_cluster_record(content));
    if (note.record->key.cluster != note.cluster)
      return protocol_error("a cluster record is of another cluster");
    return note;
  }
  if ((note.kind == ClusterNote::kQuestion || note.kind == ClusterNote::kAnswer) && !is_object_name(content))
    return protocol_error("a cluster note asks about no name");
  note.text = content;
  return note;
}

}  // namespace tenace::mca
