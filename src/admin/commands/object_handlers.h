#pragma once

#include "admin/command.h"

// The commands that every type of object has, on a running queue manager.
namespace tenace::admin {

Result<Reply> define_object(const Request& request);
Result<Reply> alter_object(const Request& request);
Result<Reply> delete_object(const Request& request);
Result<Reply> clear_queue(const Request& request);
Result<Scan> display_objects(const Request& request);
// One record, in which the first of the spec's fields lists the names and the second, if any, their subtypes.
Result<Scan> list_object_names(const Request& request);

// Every attribute of the object, with the live ones filled in and the secret ones masked.
Record describe_object(const QueueManager& manager, const Object& object);

}  // namespace tenace::admin
