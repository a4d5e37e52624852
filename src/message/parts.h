#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "message/header_chain.h"

// What lies in a message's body, told apart: headers that MQ adds on the way, the message's properties, and
// the application's data. Segment lengths, offsets and reports speak of the data alone.

namespace tenace {

// Bytes with the three MQMD fields that describe them: see format_of() and set_format().
struct Content {
  DataFormat format;
  SharedBytes data;
};

// A body in two pieces, so that headers can change without a copy of the data.
struct LaidOut {
  DataFormat format;
  std::string headers;
  SharedBytes data;

  Content joined() const;
};

class MessageParts {
 public:
  // Never fails: from the first header that is malformed, everything is data.
  explicit MessageParts(const Content& body);

  // What the application put, without its properties. It starts with an MQRFH2 if one held other folders.
  Content data() const;
  // Keeps the headers, in front of other data.
  void set_data(Content data);

  // As they lie in an MQRFH2, in UTF-8.
  std::vector<std::string>& property_folders() { return property_folders_; }
  const std::vector<std::string>& property_folders() const { return property_folders_; }
  // Adds a folder that is no property, such as <psc>.
  void add_data_folder(std::string folder) { data_folders_.push_back(std::move(folder)); }
  // Takes each MQRFH2 at the front of the data apart, as if it had held a property too.
  void take_in_data_folders();
  // Adds an MQRFH of version 1 behind the routing headers.
  void add_rfh1(std::string_view name_values);

  // MQXQH, MQDLH, MQMDE and MQRFH stay in front. Then come the properties, in the data's own MQRFH2 if it
  // starts with one and `merge` is true. Then the data.
  LaidOut lay_out(bool merge = true) const;

 private:
  struct Routing {
    DataFormat format;
    std::string bytes;
  };

  std::vector<Routing> routing_;
  DataFormat properties_format_;  // For the MQRFH2 that holds the folders.
  std::vector<std::string> property_folders_;
  std::vector<std::string> data_folders_;
  Content rest_;
};

// Whether the body can have anything but data, which a look at the format tells.
bool starts_with_header(const MQMD& md);

// Checks the headers that an application put. Fails with 2142, or with the reason of the header's own type.
// The result is the headers with each MQCCSI_INHERIT resolved; none if there was nothing to resolve.
Result<std::optional<std::string>> check_headers(const Content& body);

// An MQRFH2 with these UTF-8 folders, in the byte order of `encoding`, for data in the format `next`.
std::string write_rfh2(const std::vector<std::string>& folders, const DataFormat& next, int32_t encoding);

// The folders, in UTF-8, of one whole MQRFH2. Fails with 2334.
Result<std::vector<std::string>> read_rfh2_folders(const DataFormat& format, std::string_view header);

}  // namespace tenace
