#pragma once

#include <string>
#include <vector>

#include "catalog/object.h"
#include "sim/mqi/book.h"

// The objects of a run's queue managers.
namespace tenace::sim::mqi {

// In one seed of four, events and statistics are on. With each of their queues, its DEFPSIST.
inline constexpr std::pair<const char*, bool> kEventQueues[] = {{"SYSTEM.ADMIN.QMGR.EVENT", false},
                                                                {"SYSTEM.ADMIN.PERFM.EVENT", true},
                                                                {"SYSTEM.ADMIN.CHANNEL.EVENT", false},
                                                                {"SYSTEM.ADMIN.COMMAND.EVENT", true},
                                                                {"SYSTEM.ADMIN.STATISTICS.QUEUE", true}};

inline constexpr const char* kInitiationQueue = "INITQ";
inline constexpr const char* kAliasOfPlain = "ALIAS";
inline constexpr const char* kWaitingQueue = "SYSTEM.DDELAY.LOCAL.QUEUE";

// What a program on `node` calls the queue: a remote definition leads to one that is elsewhere.
inline std::string name_at(int node, const Queue& queue) {
  return queue.node == node ? queue.name : "FAR." + queue.name;
}
inline std::string channel_from(int node) { return node_name(node) + ".TO." + node_name(1 - node); }
// Each is named after the queue manager that it leads to.
inline std::string transmission_queue_at(int node) { return node_name(1 - node); }

// An alias or a remote definition has the opposite DEFPSIST of its target, so that the wrong one shows.
inline bool default_persistence_through_definition(const Queue& target) { return !target.default_persistent; }

// Changes one setting of the queue at random, if the plan has a feature for it.
Settings vary(World& world, const Queue& queue, Settings settings);
// As a DEFINE or ALTER of the queue gives them.
std::string attributes_in_mqsc(const Queue& queue, const Settings& settings);

// Chooses what the queues start as.
void choose_definitions(World& world, Book& book);
std::vector<Object> objects_of(World& world, Book& book, int node);

}  // namespace tenace::sim::mqi
