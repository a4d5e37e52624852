#include <algorithm>

#include "base/text.h"
#include "message/properties.h"
#include "mqi/arguments/caller_memory.h"
#include "mqi/arguments/descriptor_properties.h"
#include "mqi/arguments/message_handle.h"
#include "mqi/arguments/property_values.h"
#include "mqi/verbs.h"

namespace tenace {
namespace {

// An options structure whose Options may hold only `known`.
template <typename T>
Result<T> load_options(const void* caller, int32_t known) {
  TENACE_ASSIGN(const T options, load_structure<T>(caller));
  if (has_option(options.Options, ~known)) return Error{MQRC_OPTIONS_ERROR};
  return options;
}

// The canonical name, or a pattern that ends in '%'.
Result<std::string> load_property_name(const void* caller) {
  if (caller == nullptr) return Error{MQRC_PROPERTY_NAME_ERROR};
  MQCHARV field;
  std::memcpy(&field, caller, sizeof field);
  if (field.VSLength < MQVS_NULL_TERMINATED || field.VSLength > static_cast<MQLONG>(kMaxPropertyNameLength)) {
    return Error{MQRC_PROPERTY_NAME_LENGTH_ERR};
  }
  TENACE_ASSIGN(const std::string name, load_text(caller, field, MQRC_PROPERTY_NAME_ERROR));
  const std::string_view bare = unpadded(name);
  if (bare.empty()) return Error{MQRC_PROPERTY_NAME_LENGTH_ERR};
  if (bare.find('%') < bare.size() - 1) return Error{MQRC_PROPERTY_NAME_ERROR};
  return bare.ends_with('%') ? std::string(bare) : canonical_property_name(bare);
}

Status check_settable_name(const std::string& name, bool validates) {
  // Whatever the handle says, the name must be able to stand in an MQRFH2.
  TENACE_TRY(check_property_name(validates || name.find('.') != std::string::npos ? name : name + "_"));
  const std::string upper = to_upper(name);
  if (validates && (upper.starts_with("ROOT.") || upper.starts_with("BODY.")))
    return Error{MQRC_PROPERTY_NAME_ERROR};
  return {};
}

Status place_property(MessageHandle& handle, Property property, int32_t placement) {
  if (placement == MQSMPO_SET_FIRST) return handle.set(std::move(property));
  if (placement == MQSMPO_APPEND_PROPERTY)
    return handle.insert(handle.properties.size(), std::move(property));
  if (!handle.cursor || handle.cursor_deleted || *handle.cursor >= handle.properties.size()) {
    return Error{MQRC_PROPERTY_NOT_AVAILABLE};
  }
  const size_t at = *handle.cursor;
  if (placement != MQSMPO_SET_PROP_UNDER_CURSOR) {
    return handle.insert(placement == MQSMPO_SET_PROP_AFTER_CURSOR ? at + 1 : at, std::move(property));
  }
  if (handle.properties[at].name != property.name) return Error{MQRC_PROPERTY_NAME_ERROR};
  handle.properties[at] = std::move(property);
  return {};
}

// Moves the cursor as the MQIMPO_INQ_* option says, and returns the property under it.
Result<Property> seek_property(MessageHandle& handle, const std::string& pattern, int32_t options) {
  const bool of_descriptor = pattern.starts_with(kDescriptorPrefix);
  const Properties fields = of_descriptor ? descriptor_properties(handle.md) : Properties();
  const Properties& list = of_descriptor ? fields : handle.properties;
  size_t at = 0;
  if (has_option(options, MQIMPO_INQ_PROP_UNDER_CURSOR)) {
    at = handle.cursor_deleted ? list.size() : handle.cursor.value_or(list.size());
    if (at >= list.size()) return Error{MQRC_PROPERTY_NOT_AVAILABLE};
    return list[at];
  }
  if (has_option(options, MQIMPO_INQ_NEXT) && handle.cursor && handle.cursor_pattern == pattern) {
    at = *handle.cursor + (handle.cursor_deleted ? 0 : 1);
  }
  while (at < list.size() && !property_matches(list[at], pattern)) ++at;
  if (at >= list.size()) return Error{MQRC_PROPERTY_NOT_AVAILABLE};
  handle.cursor = at;
  handle.cursor_pattern = pattern;
  handle.cursor_deleted = false;
  return list[at];
}

// Turns `property` into the type and form that the caller asked for. A form that cannot be had is a warning.
CallResult shape_property(Property& property, MQIMPO& impo, int32_t wanted_type) {
  impo.ReturnedCCSID = kUtf8Ccsid;
  impo.ReturnedEncoding = MQENC_NATIVE;
  if (has_option(impo.Options, MQIMPO_CONVERT_TYPE) && wanted_type != MQTYPE_AS_SET) {
    TENACE_ASSIGN(property.value, convert_property_type(property, wanted_type));
    property.type = wanted_type;
  }
  if (!has_option(impo.Options, MQIMPO_CONVERT_VALUE)) return {};
  auto converted =
      convert_property_value(property.value, property.type, {impo.RequestedCCSID, impo.RequestedEncoding});
  if (!converted.ok()) return CallResult::warning(MQRC_PROP_VALUE_NOT_CONVERTED);
  property.value = std::move(*converted);
  impo.ReturnedCCSID = application_ccsid(impo.RequestedCCSID);
  impo.ReturnedEncoding = impo.RequestedEncoding;
  return {};
}

Status check_buffer(MQLONG length, const void* buffer, const MQLONG* data_length) {
  if (length < 0) return Error{MQRC_BUFFER_LENGTH_ERROR};
  if (length > 0 && buffer == nullptr) return Error{MQRC_BUFFER_ERROR};
  if (data_length == nullptr) return Error{MQRC_DATA_LENGTH_ERROR};
  return {};
}

}  // namespace

CallResult mq_crtmh(MQHCONN connection, const void* options, MQHMSG* message) {
  constexpr int32_t kValidation = MQCMHO_VALIDATE | MQCMHO_NO_VALIDATION;
  if (message == nullptr) return Error{MQRC_HMSG_ERROR};
  *message = MQHM_UNUSABLE_HMSG;
  TENACE_ASSIGN(const MQCMHO cmho, load_options<MQCMHO>(options, kValidation));
  if (has_several(cmho.Options, kValidation)) return Error{MQRC_OPTIONS_ERROR};
  TENACE_ASSIGN(*message, create_message_handle(connection, cmho.Options != MQCMHO_NO_VALIDATION));
  return {};
}

CallResult mq_dltmh(MQHCONN connection, MQHMSG* message, const void* options) {
  TENACE_TRY(LockedHandle::of(connection, message == nullptr ? MQHM_NONE : *message));
  TENACE_TRY(load_options<MQDMHO>(options, MQDMHO_NONE));
  delete_message_handle(std::exchange(*message, MQHM_UNUSABLE_HMSG));
  return {};
}

CallResult mq_setmp(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* pd,
                    MQLONG type, MQLONG length, const void* value) {
  constexpr int32_t kPlacements = MQSMPO_SET_PROP_UNDER_CURSOR | MQSMPO_SET_PROP_AFTER_CURSOR |
                                  MQSMPO_SET_PROP_BEFORE_CURSOR | MQSMPO_APPEND_PROPERTY;
  TENACE_ASSIGN(const auto handle, LockedHandle::of(connection, message));
  TENACE_ASSIGN(const MQSMPO smpo, load_options<MQSMPO>(options, kPlacements));
  if (has_several(smpo.Options, kPlacements)) return Error{MQRC_OPTIONS_ERROR};
  TENACE_ASSIGN(const MQPD described, load_structure<MQPD>(pd));
  if (described.Context != MQPD_NO_CONTEXT && described.Context != MQPD_USER_CONTEXT)
    return Error{MQRC_PD_ERROR};
  Property property{.type = type,
                    .support = described.Support,
                    .context = described.Context,
                    .copy_options = described.CopyOptions};
  TENACE_ASSIGN(property.name, load_property_name(name));
  TENACE_ASSIGN(property.value,
                load_property_value(type, length, value, {smpo.ValueCCSID, smpo.ValueEncoding}));
  if (property.name.starts_with(kDescriptorPrefix)) {
    TENACE_TRY(set_descriptor_property(handle->md, property));
    std::erase_if(handle->descriptor_changes, [&](const Property& old) { return old.name == property.name; });
    handle->descriptor_changes.push_back(std::move(property));
    return {};
  }
  TENACE_TRY(check_settable_name(property.name, handle->validates_names));
  TENACE_TRY(place_property(*handle, std::move(property), smpo.Options));
  return {};
}

CallResult mq_inqmp(MQHCONN connection, MQHMSG message, void* options, const void* name, void* pd,
                    MQLONG* type, MQLONG room, void* value, MQLONG* length) {
  constexpr int32_t kMoves = MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR;
  TENACE_ASSIGN(const auto handle, LockedHandle::of(connection, message));
  TENACE_ASSIGN(MQIMPO impo, load_options<MQIMPO>(options, kMoves | MQIMPO_CONVERT_TYPE |
                                                               MQIMPO_CONVERT_VALUE | MQIMPO_QUERY_LENGTH));
  if (has_several(impo.Options, kMoves)) return Error{MQRC_OPTIONS_ERROR};
  TENACE_ASSIGN(const std::string pattern, load_property_name(name));
  if (pd == nullptr) return Error{MQRC_PD_ERROR};  // It is only an output, so it need not be initialised.
  if (type == nullptr) return Error{MQRC_PROPERTY_TYPE_ERROR};
  const bool only_length = has_option(impo.Options, MQIMPO_QUERY_LENGTH);
  TENACE_TRY(check_buffer(only_length ? 0 : room, value, length));

  TENACE_ASSIGN(Property property, seek_property(*handle, pattern, impo.Options));
  CallResult result = shape_property(property, impo, *type);
  *type = property.type;
  *length = static_cast<MQLONG>(property.value.size());
  MQPD described = {MQPD_DEFAULT};
  described.Support = property.support;
  described.Context = property.context;
  described.CopyOptions = property.copy_options;
  store_structure(pd, described);
  const bool name_fits = store_text(options, impo.ReturnedName, property.name);
  store_structure(options, impo);
  TENACE_TRY(result);
  if (!only_length) property.value.copy(static_cast<char*>(value), static_cast<size_t>(room));
  if (!name_fits) return Error{MQRC_PROPERTY_NAME_TOO_BIG};
  if (!only_length && *length > room) return Error{MQRC_PROPERTY_VALUE_TOO_BIG};
  return result;
}

CallResult mq_dltmp(MQHCONN connection, MQHMSG message, const void* options, const void* name) {
  TENACE_ASSIGN(const auto handle, LockedHandle::of(connection, message));
  TENACE_ASSIGN(const MQDMPO dmpo, load_options<MQDMPO>(options, MQDMPO_DEL_PROP_UNDER_CURSOR));
  TENACE_ASSIGN(const std::string wanted, load_property_name(name));
  if (wanted.ends_with('%') || wanted.starts_with(kDescriptorPrefix)) return Error{MQRC_PROPERTY_NAME_ERROR};
  Properties& properties = handle->properties;
  auto at = static_cast<size_t>(std::ranges::find(properties, wanted, &Property::name) - properties.begin());
  if (dmpo.Options == MQDMPO_DEL_PROP_UNDER_CURSOR)
    at = handle->cursor_deleted ? SIZE_MAX : handle->cursor.value_or(SIZE_MAX);
  if (at >= properties.size()) return CallResult::warning(MQRC_PROPERTY_NOT_AVAILABLE);
  if (properties[at].name != wanted) return Error{MQRC_PROPERTY_NAME_ERROR};
  properties.erase(properties.begin() + static_cast<ptrdiff_t>(at));
  if (handle->cursor == at) handle->cursor_deleted = true;
  if (handle->cursor > at) --*handle->cursor;
  return {};
}

CallResult mq_bufmh(MQHCONN connection, MQHMSG message, const void* options, void* md, MQLONG length,
                    void* buffer, MQLONG* data_length) {
  TENACE_ASSIGN(const auto handle, LockedHandle::of(connection, message));
  TENACE_ASSIGN(const MQBMHO bmho, load_options<MQBMHO>(options, MQBMHO_DELETE_PROPERTIES));
  TENACE_ASSIGN(MQMD descriptor, load_structure<MQMD>(md));
  TENACE_TRY(check_buffer(length, buffer, data_length));
  auto* bytes = static_cast<char*>(buffer);
  TENACE_ASSIGN(SplitContent split,
                split_properties({format_of(descriptor), SharedBytes(std::string(bytes, bytes + length))}));
  // Folders that stay can grow, from UTF-16 to UTF-8.
  if (split.rest.data.size() > static_cast<size_t>(length)) return Error{MQRC_BUFFER_LENGTH_ERROR};
  for (Property& property : split.properties) TENACE_TRY(handle->set(std::move(property)));
  *data_length = length;
  if (bmho.Options == MQBMHO_DELETE_PROPERTIES) {
    *data_length = static_cast<MQLONG>(split.rest.data.view().copy(bytes, static_cast<size_t>(length)));
    set_format(descriptor, split.rest.format);
    store_structure(md, descriptor);
  }
  return {};
}

CallResult mq_mhbuf(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* md,
                    MQLONG room, void* buffer, MQLONG* data_length) {
  TENACE_ASSIGN(const auto handle, LockedHandle::of(connection, message));
  TENACE_ASSIGN(const MQMHBO mhbo,
                load_options<MQMHBO>(options, MQMHBO_PROPERTIES_IN_MQRFH2 | MQMHBO_DELETE_PROPERTIES));
  if (!has_option(mhbo.Options, MQMHBO_PROPERTIES_IN_MQRFH2)) return Error{MQRC_OPTIONS_ERROR};
  TENACE_ASSIGN(const std::string pattern, load_property_name(name));
  TENACE_ASSIGN(MQMD descriptor, load_structure<MQMD>(md));
  TENACE_TRY(check_buffer(room, buffer, data_length));
  const auto is_wanted = [&](const Property& property) { return property_matches(property, pattern); };
  Properties wanted;
  std::ranges::copy_if(handle->properties, std::back_inserter(wanted), is_wanted);
  *data_length = 0;
  if (wanted.empty()) return Error{MQRC_PROPERTY_NOT_AVAILABLE};
  const Content header = add_properties({format_of(descriptor), {}}, wanted);
  *data_length = static_cast<MQLONG>(header.data.size());
  if (*data_length > room) return Error{MQRC_PROPERTY_VALUE_TOO_BIG};
  header.data.view().copy(static_cast<char*>(buffer), header.data.size());
  set_format(descriptor, header.format);
  store_structure(md, descriptor);
  if (has_option(mhbo.Options, MQMHBO_DELETE_PROPERTIES)) {
    std::erase_if(handle->properties, is_wanted);
    handle->cursor.reset();
  }
  return {};
}

}  // namespace tenace
