#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "admin/command.h"
#include "catalog/walk.h"

// What the handlers of commands share.
namespace tenace::admin {

inline constexpr size_t kMaxReplyRecords = 100'000;

inline constexpr rows::Row kIgnoreState =
    rows::choice("IGNSTATE", MQIACF_IGNORE_STATE, kinds::kAny, rows::kNoYes);

// A status field that can be without a value: MQSC then shows a blank, and PCF and REST have -1.
inline constexpr Word kNotAvailable[] = {{" ", MQMON_NOT_AVAILABLE}};
constexpr rows::Row figure(std::string_view name, Selector selector) {
  return rows::count(name, selector, kinds::kAny, MQMON_NOT_AVAILABLE).or_words(kNotAvailable);
}
// The field for an Indicator.
constexpr rows::Row indicator(std::string_view name, Selector selector) {
  return figure(name, selector).list_of(2);
}

Status authorize(const Request& request, ObjectType type, std::string_view name, uint32_t rights);
Status authorize_on_queue_manager(const Request& request, uint32_t rights);
// The object that the command names, if the principal has the rights to it.
Result<const Object*> named_object(const Request& request, ObjectType type, uint32_t rights);
Error not_found(const Command& command);
// For the log of what a command drops: "CLEAR QLOCAL(Q) by user 'ann'".
std::string cause_of(const Request& request);

std::vector<const Attribute*> fields_from(std::span<const rows::Row> table);

// The options that narrow a DISPLAY of these kinds of object.
std::span<const rows::Row> display_options_for(Kinds kinds);

// Builds a record from a table of status fields.
class RecordBuilder {
 public:
  explicit RecordBuilder(std::span<const rows::Row> table) : table_(table) {}

  void add(Selector selector, Value value);
  // Counters stop at the largest number that a field can hold.
  void add_count(Selector selector, uint64_t count);
  // Blank if `wall_ms` is 0.
  void add_time(Selector date, Selector time, int64_t wall_ms);
  // Each gets what stands for "not available": a blank, -1, or the first of its words.
  void add_unavailable(std::initializer_list<Selector> selectors);
  Record take() { return std::move(record_); }

 private:
  std::span<const rows::Row> table_;
  Record record_;
};

// Collects the records of a DISPLAY. It applies the name, WHERE and every option that has a field's selector,
// and keeps the fields that were asked for.
class Listing {
 public:
  // The `always` fields are shown whatever is asked. With `terse`, an exact name with no field named shows
  // only those too; otherwise it shows all.
  Listing(const Request& request, std::vector<Selector> always, bool terse = false);

  // Whether the command covers the name, and the principal may display that object.
  bool admits(ObjectType type, std::string_view name);
  bool may_display(ObjectType type, std::string_view name);
  bool passes(const Record& record) const;
  void add(Record record);
  void add_if_passes(Record record);
  // Fails with `if_empty` when there is no record, or with 2035 if only authority hid them.
  Result<Reply> finish(const Error& if_empty);

 private:
  const Request& request_;
  std::vector<Selector> shown_;
  bool show_all_;
  std::optional<std::pair<ObjectType, std::string>> first_hidden_;
  bool overflowed_ = false;
  Reply reply_;
};

// Calls `add_next` until it returns false, and then finishes the listing.
Scan fill_listing(Listing listing, std::function<bool(Listing&)> add_next, Error if_empty);
// The same, with a call of `add` for each object that the listing admits.
Scan list_objects(Listing listing, CatalogWalk walk, std::function<void(Listing&, const Object&)> add,
                  Error if_empty);

// Fails unless the comparison suits the attribute.
Status check_filter(const Filter& filter);

}  // namespace tenace::admin
