#include "engine/pubsub/topic_match.h"

#include <cmqc.h>
#include <gtest/gtest.h>

namespace tenace::core {
namespace {

TEST(TopicMatch, WildcardsOfBothSchemas) {
  struct Case {
    const char* pattern;
    int schema;
    const char* topic;
    bool matches;
  };
  for (const Case& c : {Case{"a/#", MQWS_TOPIC, "a", true},
                        {"a/#", MQWS_TOPIC, "a/b/c", true},
                        {"a/#", MQWS_TOPIC, "ab", false},
                        {"#/c", MQWS_TOPIC, "a/c/c", true},
                        {"a/+", MQWS_TOPIC, "a", false},
                        {"a/+", MQWS_TOPIC, "a/", true},
                        {"a/+", MQWS_TOPIC, "a/b/c", false},
                        {"a#", MQWS_TOPIC, "ab", false},
                        {"a#", MQWS_TOPIC, "a#", true},
                        {"+/+", MQWS_TOPIC, "/a", true},
                        {"a*", MQWS_CHAR, "ab/c", true},
                        {"a?", MQWS_CHAR, "aé", true},
                        {"a%*", MQWS_CHAR, "ab", false},
                        {"a%*", MQWS_CHAR, "a*", true}}) {
    EXPECT_EQ(topic_matches(c.pattern, c.schema, c.topic), c.matches) << c.pattern << " on " << c.topic;
  }
}

}  // namespace
}  // namespace tenace::core
