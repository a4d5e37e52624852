#pragma once

#include <memory>

#include "engine/state.h"

// The course of an MQGET: it searches, waits if it may, reads what it found, and hands it over.
namespace tenace::core {

// Takes the get as far as it can go now.
void pursue(State& state, const std::shared_ptr<Getter>& getter);

// As Engine::get_plain_messages().
void take_plain_messages(State& state, Handle& handle, const Getter& getter,
                         const std::function<bool(const GetReply&)>& more);

// Marks the get as over. The caller answers it.
void retire(State& state, Handle& handle, Getter& getter);

// Fails every get that is under way on the handle.
void end_gets(State& state, Handle& handle, const Error& error);

// Lets waiting gets look again: those of stirred queues, those whose time is up, or all of them.
void serve_stirred_queues(State& state);
void time_out_waiters(State& state);
void recheck_waiters(State& state);

// Whether there was a lock to release.
bool unlock_message(State& state, Handle& handle);

}  // namespace tenace::core
