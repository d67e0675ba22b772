#include <set>
#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

class HashTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(HashTest);

TEST_P(HashTest, SmallHashKeepsItsFieldsInTheOrderTheyCame) {
  EXPECT_EQ(run("HSET stock nuts 1 bolts 2 nuts 3"), Reply::integer(2));
  EXPECT_EQ(run("HMSET stock axles 40"), Reply::ok());
  EXPECT_EQ(run("HGETALL stock"), Reply::bulks({"nuts", "3", "bolts", "2", "axles", "40"}));
  EXPECT_EQ(run("HKEYS stock"), Reply::bulks({"nuts", "bolts", "axles"}));
  EXPECT_EQ(run("HVALS stock"), Reply::bulks({"3", "2", "40"}));
  EXPECT_EQ(run("HMGET stock bolts pins"), Reply::array({Reply::bulk("2"), Reply::null()}));
  EXPECT_EQ(run("HSTRLEN stock axles"), Reply::integer(2));
  EXPECT_EQ(run("HEXISTS stock pins"), Reply::integer(0));
  EXPECT_EQ(run("HSCAN stock 0 MATCH *l* COUNT 1 NOVALUES"),
            Reply::array({Reply::bulk("0"), Reply::bulks({"bolts", "axles"})}));
  EXPECT_EQ(run("OBJECT ENCODING stock"), Reply::bulk("listpack"));
}

TEST_P(HashTest, KeyGoesWithItsLastField) {
  run("HSET stock nuts 1 bolts 2");
  EXPECT_EQ(run("HGETDEL stock FIELDS 2 nuts nuts"),
            Reply::array({Reply::bulk("1"), Reply::null()}));
  EXPECT_EQ(run("HDEL stock bolts bolts pins"), Reply::integer(1));
  EXPECT_EQ(run("EXISTS stock"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("HSET stock nuts 1 bolts 2", "HDEL stock nuts",
                                      "HDEL stock bolts bolts pins"));
}

TEST_P(HashTest, WriteThatChangesNothingIsNotLogged) {
  EXPECT_EQ(run("HSETNX stock nuts 9223372036854775807"), Reply::integer(1));
  take_log();
  EXPECT_EQ(run("HSETNX stock nuts 2"), Reply::integer(0));
  EXPECT_EQ(run("HDEL stock pins"), Reply::integer(0));
  EXPECT_EQ(run("HINCRBY stock nuts 1"), Reply::error("ERR increment or decrement would overflow"));
  EXPECT_EQ(run("HSETEX stock FXX FIELDS 2 nuts 1 pins 1"), Reply::integer(0));
  EXPECT_EQ(run("HEXPIRE stock 5 XX FIELDS 2 nuts pins"), integers({0, -2}));
  EXPECT_EQ(run("HPERSIST stock FIELDS 2 nuts pins"), integers({-1, -2}));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(HashTest, IncrementsKeepTheExpiryOfTheirField) {
  run("HSETEX stock PXAT 1900000000000 FIELDS 1 oil 1");
  take_log();
  EXPECT_EQ(run("HINCRBY stock oil 2"), Reply::integer(3));
  EXPECT_EQ(run("HINCRBYFLOAT stock oil 0.1"), Reply::bulk("3.1"));
  EXPECT_EQ(run("HINCRBY stock oil 2"), Reply::error("ERR hash value is not an integer"));
  EXPECT_EQ(run("HEXPIRETIME stock FIELDS 1 oil"), integers({1900000000}));
  EXPECT_THAT(take_log(), ElementsAre("HINCRBY stock oil 2", "MULTI", "HSET stock oil 3.1",
                                      "HPEXPIREAT stock 1900000000000 FIELDS 1 oil", "EXEC"));
}

TEST_P(HashTest, ValueThatLooksLikeAnExpiryIsKeptWhole) {
  const std::string value("\xc1\0\0\0\0\0\1tail", 11);
  run_words({"HSET", "odd", "long", value, "short", "\xc1"});
  EXPECT_EQ(run("HTTL odd FIELDS 2 long short"), integers({-1, -1}));
  run("HEXPIRE odd 10 FIELDS 1 long");
  EXPECT_EQ(run("HVALS odd"), Reply::bulks({value, "\xc1"}));
}

TEST_P(HashTest, LongValueMakesAHashtableThatKeepsEveryExpiry) {
  run("HSETEX stock EX 10 FIELDS 1 nuts 1");
  run_words({"HSET", "stock", "note", std::string(64, 'x')});
  EXPECT_EQ(run("OBJECT ENCODING stock"), Reply::bulk("listpackex"));
  run_words({"HSET", "stock", "note", std::string(65, 'x')});
  EXPECT_EQ(run("OBJECT ENCODING stock"), Reply::bulk("hashtable"));
  EXPECT_EQ(run("HTTL stock FIELDS 2 nuts note"), integers({10, -1}));
  EXPECT_EQ(run("HLEN stock"), Reply::integer(2));
  advance(11s);
  EXPECT_EQ(run("HRANDFIELD stock -2"), Reply::bulks({"note", "note"}));
}

TEST_P(HashTest, ScanOfALargeHashMeetsEachFieldOnce) {
  std::vector<std::string> words = {"HSETEX", "large", "EX", "10", "FIELDS", "600"};
  for (int number = 0; number < 600; ++number) {
    words.insert(words.end(), {std::to_string(number), "some value"});
  }
  run_words(words);
  std::vector<std::string> names;
  std::string cursor = "0";
  do {
    const Reply reply = run_words({"HSCAN", "large", cursor, "COUNT", "100", "NOVALUES"});
    cursor = reply.elements.at(0).text;
    for (const Reply& name : reply.elements.at(1).elements) names.push_back(name.text);
  } while (cursor != "0");
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 600U);
  EXPECT_EQ(run("HKEYS large").texts(), names);
}

TEST_P(HashTest, Resp3GetsMapsAndPairs) {
  run("HSET stock nuts 1");
  run("HELLO 3");
  EXPECT_EQ(run("HGETALL stock"), Reply::map({Reply::bulk("nuts"), Reply::bulk("1")}));
  EXPECT_EQ(run("HRANDFIELD stock 5 WITHVALUES"), Reply::array({Reply::bulks({"nuts", "1"})}));
}

}  // namespace
}  // namespace spillway
