#include <gtest/gtest.h>

#include "auth/address_pattern.h"
#include "auth/profile.h"
#include "auth/users.h"

namespace tenace {
namespace {

TEST(ObjectProfile, MatchesByQualifier) {
  for (const char* profile : {"AB.CD.EF", "AB.?D.EF", "AB.*.EF", "AB.CD*.EF", "*.*.*", "**", "AB.**", "**.EF",
                              "AB.**.EF", "AB.CD.**.EF", "AB.CD.EF.**", "A*.**"}) {
    EXPECT_TRUE(check_object_profile(profile).ok()) << profile;
    EXPECT_TRUE(object_profile_matches(profile, "AB.CD.EF")) << profile;
  }
  for (const char* profile :
       {"*", "AB.*", "AB*", "AB?CD.EF", "AB.CD.EF.*", "ab.**", "AB.CD?.EF", "AB.CD.**.CD.EF"}) {
    EXPECT_FALSE(object_profile_matches(profile, "AB.CD.EF")) << profile;
  }
  for (const char* profile : {"", "A B", "A**", "**.A.**", "***", "A.**B"}) {
    EXPECT_FALSE(check_object_profile(profile).ok()) << profile;
  }
}

TEST(AddressPatterns, MatchPartsRangesAndBothFamilies) {
  const auto matches = [](const char* pattern, const char* address) {
    return AddressPattern::parse(pattern)->matches(address);
  };
  for (const char* pattern : {"*", "192.0.2.7", "192.*", "192.0.*.7", "192.*.7", "*.7", "192.0.2.1-24",
                              "*.*.*.*", "::ffff:192.0.2.7"}) {
    EXPECT_TRUE(matches(pattern, "192.0.2.7")) << pattern;
  }
  for (const char* pattern : {"192.0.2.70", "19.*", "192.0.2.8-24", "2001:*", "localhost", "mq.example"}) {
    EXPECT_FALSE(matches(pattern, "192.0.2.7")) << pattern;
  }
  for (const char* pattern :
       {"*", "2001:DB8::7", "2001:db8:0:0:0:0:0:7", "2001:db8:*", "2001:*:7", "2001:db8::1-ff"}) {
    EXPECT_TRUE(matches(pattern, "2001:db8::7%eth0")) << pattern;
  }
  EXPECT_FALSE(matches("*.*.*.*", "2001:db8::7"));
  EXPECT_TRUE(matches("localhost", "::1"));
  for (const char* pattern : {"192.0.2", "192.0.2.256", "192.0.2.7.1", "192.0.2.9-1", "19*.0.2.7",
                              "192.0.2.0/24", "2001::*", ":::", "1::2::3", "."}) {
    EXPECT_FALSE(AddressPattern::parse(pattern).ok()) << pattern;
  }
}

TEST(PasswordHash, IsSaltedArgon2id) {
  const std::string hash = *hash_password("sesame");
  EXPECT_TRUE(hash.starts_with("$argon2id$"));
  EXPECT_NE(hash, *hash_password("sesame"));
  EXPECT_TRUE(password_matches(hash, "sesame"));
  EXPECT_FALSE(password_matches(hash, "Sesame"));
  EXPECT_FALSE(password_matches("", "sesame"));
  EXPECT_FALSE(hash_password("").ok());
}

}  // namespace
}  // namespace tenace
