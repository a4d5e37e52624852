#pragma once

#include <span>

#include "engine/state.h"

namespace tenace::core {

// The last step of a get whose message has been read: conversion, truncation, and then the cursor, the unit
// of work or the removal. Unless the get only browses, `slots` are taken.
void hand_over(State& state, Connection& connection, Handle& handle, Getter& getter,
               std::span<const Slot> slots, std::span<const Message> parts);

// The same for a get outside syncpoint, if the message is not persistent, is in memory and needs nothing done
// to it. Otherwise it changes nothing and returns false.
bool hand_over_if_plain(State& state, Handle& handle, const Getter& getter, Slot slot, GetReply& reply);

}  // namespace tenace::core
