#include "mqi/arguments/message_handle.h"

#include <pthread.h>

#include <algorithm>
#include <map>

#include "message/folder.h"
#include "mqi/session/sessions.h"

namespace tenace {
namespace {

struct MessageHandleTable {
  std::mutex mutex;
  std::map<MQHMSG, MessageHandle> handles;
  MQHMSG last = 0;
};

// Never destroyed, as the table of sessions.
MessageHandleTable& message_handle_table() {
  static MessageHandleTable* const table = [] {
    const auto unlock = [] { message_handle_table().mutex.unlock(); };
    pthread_atfork([] { message_handle_table().mutex.lock(); }, unlock, unlock);
    return new MessageHandleTable;
  }();
  return *table;
}

Status check_handle_connection(MQHCONN connection) {
  return connection == MQHC_UNASSOCIATED_HCONN ? Status() : find_session(connection).status();
}

}  // namespace

void MessageHandle::reset(const MQMD& from, Properties with) {
  *this = {.connection = connection,
           .validates_names = validates_names,
           .properties = std::move(with),
           .md = from};
}

Status MessageHandle::set(Property property) {
  const auto found = std::ranges::find(properties, property.name, &Property::name);
  if (found == properties.end()) return insert(properties.size(), std::move(property));
  *found = std::move(property);
  return {};
}

Status MessageHandle::insert(size_t index, Property property) {
  if (properties.size() >= kMaxPropertiesPerMessage) return Error{MQRC_PROPERTIES_TOO_BIG};
  properties.insert(properties.begin() + static_cast<ptrdiff_t>(index), std::move(property));
  if (cursor && *cursor >= index) ++*cursor;
  return {};
}

Result<LockedHandle> LockedHandle::of(MQHCONN connection, MQHMSG handle) {
  TENACE_TRY(check_handle_connection(connection));
  return usable_on(connection, handle);
}

Result<LockedHandle> LockedHandle::usable_on(MQHCONN connection, MQHMSG handle) {
  MessageHandleTable& table = message_handle_table();
  std::unique_lock lock(table.mutex);
  const auto found = table.handles.find(handle);
  if (found == table.handles.end()) return Error{MQRC_HMSG_ERROR};
  const MQHCONN owner = found->second.connection;
  if (owner != connection && owner != MQHC_UNASSOCIATED_HCONN) return Error{MQRC_HMSG_ERROR};
  return LockedHandle(std::move(lock), found->second);
}

Result<MQHMSG> create_message_handle(MQHCONN connection, bool validates_names) {
  TENACE_TRY(check_handle_connection(connection));
  MessageHandleTable& table = message_handle_table();
  const std::lock_guard lock(table.mutex);
  table.handles[++table.last] = {.connection = connection, .validates_names = validates_names};
  return table.last;
}

void delete_message_handle(MQHMSG handle) {
  MessageHandleTable& table = message_handle_table();
  const std::lock_guard lock(table.mutex);
  table.handles.erase(handle);
}

void delete_message_handles_of(MQHCONN connection) {
  MessageHandleTable& table = message_handle_table();
  const std::lock_guard lock(table.mutex);
  std::erase_if(table.handles,
                [connection](const auto& entry) { return entry.second.connection == connection; });
}

bool property_matches(const Property& property, std::string_view pattern) {
  if (!pattern.ends_with('%')) return property.name == pattern;
  pattern.remove_suffix(1);
  return property.name.starts_with(pattern) || property_path(property.name).starts_with(pattern);
}

}  // namespace tenace
