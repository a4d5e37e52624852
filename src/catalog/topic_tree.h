#pragma once

#include <string_view>

#include "catalog/resolve.h"

// Topic objects form a tree by their topic strings, with SYSTEM.BASE.TOPIC at its root.
namespace tenace {

inline constexpr std::string_view kBaseTopic = "SYSTEM.BASE.TOPIC";
inline constexpr size_t kMaxTopicStringLength = 10240;

// The route of a publication or a subscription. Its topic_string is that of the object `name` and
// `topic_string` joined by '/'; either may be empty. Its path is the topic object that governs that string
// (first(), the one for authority checks), then its ancestors, and last SYSTEM.BASE.TOPIC.
// decide_persistence() takes it as it takes a queue's route. Fails with 2085 for an unknown object, and with
// 2425 for a string that is empty or too long.
Route resolve_topic(const Catalog& catalog, std::string_view name, std::string_view topic_string);

// The nearest topic on a route from resolve_topic() whose attribute is neither ASPARENT nor blank; else the
// root.
const Object& topic_that_sets(const Route& route, Selector selector);

// The clusters that have a topic object at or above the string. It lasts until the catalog changes.
std::set<std::string_view> clusters_sharing(const Catalog& catalog, std::string_view topic_string);

}  // namespace tenace
