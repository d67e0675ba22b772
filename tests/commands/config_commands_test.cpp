#include "conversation.h"

namespace spillway {
namespace {

class ConfigTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(ConfigTest);

TEST_P(ConfigTest, GetListsEachMatchOnce) {
  EXPECT_EQ(run("CONFIG GET appendfsync appendfs*"), Reply::bulks({"appendfsync", "always"}));
  EXPECT_EQ(run("CONFIG GET none"), Reply::array({}));
}

TEST_P(ConfigTest, SetChangesAllOrNone) {
  EXPECT_EQ(run("CONFIG SET maxmemory-samples 7 lfu-log-factor 3"), Reply::ok());
  EXPECT_TRUE(run("CONFIG SET maxmemory-samples 9 lfu-log-factor many").is_error());
  EXPECT_EQ(run("CONFIG GET maxmemory-samples"), Reply::bulks({"maxmemory-samples", "7"}));
}

TEST_P(ConfigTest, SetNamesTheSettingAtFault) {
  EXPECT_EQ(run("CONFIG SET none 1"),
            Reply::error("ERR Unknown option or number of arguments for CONFIG SET - 'none'"));
  EXPECT_EQ(run("CONFIG SET databases 4"),
            Reply::error("ERR CONFIG SET failed (possibly related to argument 'databases') - can't "
                         "set immutable config"));
}

TEST_P(ConfigTest, ResetstatZeroesTheCounters) {
  run("GET none");
  EXPECT_EQ(run("CONFIG RESETSTAT"), Reply::ok());
  EXPECT_EQ(run("INFO stats").field("keyspace_misses"), "0");
}

}  // namespace
}  // namespace spillway
