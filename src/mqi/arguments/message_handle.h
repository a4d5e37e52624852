#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "message/descriptor.h"
#include "message/property.h"

namespace tenace {

// What an MQHMSG stands for.
struct MessageHandle {
  MQHCONN connection = MQHC_UNASSOCIATED_HCONN;
  bool validates_names = true;
  Properties properties;
  // The index of the property last inquired or set, and the name, perhaps with a wildcard, that found it.
  std::optional<size_t> cursor;
  std::string cursor_pattern;
  bool cursor_deleted = false;  // Then `cursor` is the index of the next one.

  // The descriptor of the latest get, with the fields that were set by their Root.MQMD names since.
  MQMD md = default_descriptor();
  Properties descriptor_changes;

  void reset(const MQMD& from, Properties with);
  // Replaces the first one of its name, or appends. Fails with 2478.
  Status set(Property property);
  Status insert(size_t index, Property property);
};

// A message handle, which no other thread uses while this exists.
class LockedHandle {
 public:
  // For the property calls, which name the connection that MQCRTMH was given. Fails with 2018 or 2460.
  static Result<LockedHandle> of(MQHCONN connection, MQHMSG handle);
  // For puts and gets, which also take a handle that has no connection. Fails with 2460.
  static Result<LockedHandle> usable_on(MQHCONN connection, MQHMSG handle);

  MessageHandle& operator*() const { return *handle_; }
  MessageHandle* operator->() const { return handle_; }

 private:
  LockedHandle(std::unique_lock<std::mutex> lock, MessageHandle& handle)
      : lock_(std::move(lock)), handle_(&handle) {}

  std::unique_lock<std::mutex> lock_;
  MessageHandle* handle_;
};

Result<MQHMSG> create_message_handle(MQHCONN connection, bool validates_names);
void delete_message_handle(MQHMSG handle);
void delete_message_handles_of(MQHCONN connection);

// `pattern` is a canonical name, or the start of names and then '%'.
bool property_matches(const Property& property, std::string_view pattern);

}  // namespace tenace
