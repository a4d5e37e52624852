#pragma once

#include <string>
#include <string_view>

#include "message/message.h"
#include "message/property.h"
#include "message/selector/expression.h"

namespace tenace::selection {

// What a name in a selector stands for: a property, what JMS shows of the descriptor, or Root.MQMD.Field.
class Field {
 public:
  explicit Field(std::string_view name);

  // The canonical name of the property that gives its value. Empty if none does.
  const std::string& property() const { return property_; }
  // Its value in a message that lacks that property.
  Datum value_in(const Message& message) const;

 private:
  std::string property_;
  Datum (*derive_)(const Message&) = nullptr;
  const struct DescriptorField* descriptor_field_ = nullptr;
  int32_t report_mask_ = 0;
};

// Whether it is text of fixed width, whose trailing blanks do not count.
bool is_padded_field(std::string_view name);

DatumView view_of(const Property& property);

}  // namespace tenace::selection
