#include "catalog/object.h"

#include <gtest/gtest.h>

#include "catalog/attributes.h"
#include "catalog/catalog.h"

namespace tenace {
namespace {

TEST(Object, StartsAtTheDefaultsOfItsKind) {
  const Object local(ObjectType::kQueue, MQQT_LOCAL, "Q");
  EXPECT_EQ(local.number(MQIA_MAX_Q_DEPTH), 5000);
  EXPECT_EQ(local.number(MQIA_DEF_PERSISTENCE), MQPER_NOT_PERSISTENT);
  EXPECT_EQ(local.number(MQIA_SHAREABILITY), MQQA_SHAREABLE);
  EXPECT_EQ(local.find(MQCA_REMOTE_Q_NAME), nullptr);
  EXPECT_EQ(Object(ObjectType::kQueue, MQQT_MODEL, "M").number(MQIA_SHAREABILITY), MQQA_NOT_SHAREABLE);
}

TEST(Object, IsEqualAgainWhenAValueIsPutBack) {
  const Object fresh(ObjectType::kQueue, MQQT_LOCAL, "Q");
  Object queue = fresh;
  queue.set(MQIA_MAX_Q_DEPTH, 7);
  EXPECT_FALSE(queue == fresh);
  queue.set(MQIA_MAX_Q_DEPTH, 5000);
  EXPECT_TRUE(queue == fresh);
}

TEST(Object, AChangedValueLeavesEveryOtherAtItsDefault) {
  for (const Kind& kind : all_kinds()) {
    for (const Attribute* changed : attributes_of(kind)) {
      const Value* initial = find_default(kind, changed->selector);
      if (initial == nullptr || !std::holds_alternative<int32_t>(*initial)) continue;
      const int32_t number = std::get<int32_t>(*initial) ^ 1;
      Object object(kind.type, kind.subtype, "A");
      object.set(changed->selector, number);
      ASSERT_EQ(object.copy_as(kind.subtype, "B").number(changed->selector), number) << changed->name;
      for (const Attribute* other : attributes_of(kind)) {
        if (other == changed) continue;
        ASSERT_EQ(object.find(other->selector), find_default(kind, other->selector)) << other->name;
      }
      object.reset(changed->selector);
      ASSERT_EQ(object.find(changed->selector), initial) << changed->name;
    }
  }
}

TEST(Object, HasNoValueForASelectorThatIsNone) {
  const Object queue(ObjectType::kQueue, MQQT_LOCAL, "Q");
  for (const Selector selector : {INT32_MIN, -1, 0, INT32_MAX}) EXPECT_EQ(queue.find(selector), nullptr);
}

TEST(Object, CopiesAModelWithTheModelsOwnDefaults) {
  Object model(ObjectType::kQueue, MQQT_MODEL, "M");
  model.set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  const Object queue = model.copy_as(MQQT_LOCAL, "AMQ.1");
  EXPECT_EQ(queue.number(MQIA_DEF_PERSISTENCE), MQPER_PERSISTENT);
  EXPECT_EQ(queue.number(MQIA_SHAREABILITY), MQQA_NOT_SHAREABLE);
  EXPECT_EQ(queue.number(MQIA_DEFINITION_TYPE), MQQDT_TEMPORARY_DYNAMIC);
}

TEST(Object, SurvivesItsStoredFormAndRefusesEveryTruncation) {
  for (const Object& object : default_objects("QM1", 1'800'000'000'000)) {
    const std::string bytes = object.encode();
    const Result<Object> decoded = Object::decode(bytes);
    ASSERT_TRUE(decoded.ok() && *decoded == object) << object.name();
    for (size_t size = 0; size < bytes.size(); ++size)
      EXPECT_FALSE(Object::decode(bytes.substr(0, size)).ok());
  }
}

TEST(AttributeTable, AllowsEveryDefaultAndEveryValueOfASystemObject) {
  for (const Object& object : default_objects("QM1", 1'800'000'000'000)) {
    for (const Attribute* attribute : attributes_of(object.kind())) {
      EXPECT_TRUE(attribute->check(value_of(object, *attribute)).ok()) << object.name() << attribute->name;
    }
  }
}

TEST(AttributeTable, GivesEachSelectorTheRangeOfItsType) {
  for (const Kind& kind : all_kinds()) {
    for (const Attribute* attribute : attributes_of(kind)) {
      EXPECT_EQ(attribute->is_numeric(), attribute->selector <= MQIA_LAST) << attribute->name;
    }
  }
}

TEST(AttributeTable, RefusesWhatAnExitWouldGuard) {
  Object channel(ObjectType::kChannel, MQCHT_SVRCONN, "APP");
  EXPECT_TRUE(check_enforceable(channel).ok());
  channel.set(MQCACH_SEC_EXIT_NAME, "exit(Check)");
  EXPECT_EQ(check_enforceable(channel).reason(), MQRC_NOT_AUTHORIZED);
}

}  // namespace
}  // namespace tenace
