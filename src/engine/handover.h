#pragma once

#include <vector>

#include "engine/state.h"

namespace tenace::core {

// The last step of a get whose message has been read: conversion, truncation, and then the cursor, the unit
// of work or the removal. Unless the get only browses, `slots` are taken.
void hand_over(State& state, Connection& connection, Handle& handle, Getter& getter,
               const std::vector<Slot>& slots, const std::vector<Message>& parts);

}  // namespace tenace::core
