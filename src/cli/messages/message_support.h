#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "cli/support/arguments.h"
#include "mqi/connection/client.h"

// What tenace put, get and browse share.
namespace tenace {

struct QueueArguments {
  std::string queue_manager;
  std::string queue;
  bool json = false;

  void declare(Arguments& arguments);
  Result<Client> connect(const Arguments& arguments) const;
};

// 0, or 1 after the error is printed.
int message_command_exit(const Arguments& arguments, const Status& status);

// Up to 48 hexadecimal digits; the rest of the id is zeros. An absent one leaves the field alone.
Status parse_message_id(const std::string& flag, const std::string& digits, MQBYTE24& id);

std::string persistence_word(const ResolvedPersistence& persistence);
// The members that say whether a message is persistent, and why.
void add_persistence(Json& object, const ResolvedPersistence& persistence);
// "2026-01-31T12:00:00.00Z"; empty for a message without context.
std::string put_time_of(const MQMD& md);
// The application's data behind any MQ headers, as UTF-8; none if it is not text.
std::optional<std::string> readable_text(const GetCall& got);
// Its first words, or bytes in hexadecimal.
std::string message_preview(GetCall got);
// The end of a buffer may have cut the last character of a text in two.
void drop_cut_character(GetCall& got);
Json message_json(const GetCall& got);

// The punctuation that makes one JSON object, or an array with an object on each line, of a stream of them.
class JsonSequence {
 public:
  explicit JsonSequence(bool as_array) : as_array_(as_array) {}
  std::string item(const Json& object);
  std::string end() const;

 private:
  bool as_array_;
  bool empty_ = true;
};

}  // namespace tenace
