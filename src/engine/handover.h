#pragma once

#include <span>

#include "engine/state.h"

namespace tenace::core {

// The last step of a get whose message has been read: conversion, truncation, and then the cursor, the unit
// of work or the removal. Unless the get only browses, `slots` are taken.
void hand_over(State& state, Connection& connection, Handle& handle, Getter& getter,
               std::span<const Slot> slots, std::span<const Message> parts);

}  // namespace tenace::core
