#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "commands/client/caller.h"

namespace spillway {
namespace {

class KeyspaceEventsTest : public CommandTest {
 protected:
  KeyspaceEventsTest() {
    listen_to("AEnmoc");
    listener.ask("PSUBSCRIBE *");
  }

  void listen_to(const std::string& letters) {
    EXPECT_EQ(harness.run_words({"CONFIG", "SET", "notify-keyspace-events", letters}), Reply::ok());
  }

  // Each as "channel message". Those of database 0 by event are just "event key".
  std::string heard() {
    std::vector<std::string> events = listener.pushed();
    for (std::string& event : events) {
      for (const std::string_view start : {"pmessage * ", "__keyevent@0__:"}) {
        if (event.starts_with(start)) event.erase(0, start.size());
      }
    }
    return absl::StrJoin(events, ", ");
  }

  std::string events_of(std::string_view line) {
    listener.pushed();
    run(line);
    return heard();
  }

  Caller listener{harness};
};
INSTANTIATE_TEST_SUITE_P(, KeyspaceEventsTest, testing::Values(Mode::kHot, Mode::kSpilled),
                         mode_name);

TEST_P(KeyspaceEventsTest, LettersChooseClassesAndChannels) {
  listen_to("KEl");
  EXPECT_EQ(events_of("SET text 1"), "");
  EXPECT_EQ(events_of("RPUSH list a"), "__keyspace@0__:list rpush, rpush list");
  listen_to("Eg");
  EXPECT_EQ(events_of("LPOP list"), "del list");
  listen_to("A");
  EXPECT_EQ(events_of("DEL text"), "");
  listen_to("EA");
  run("SELECT 3");
  EXPECT_EQ(events_of("SET text 1 GET"), "__keyevent@3__:set text");
}

TEST_P(KeyspaceEventsTest, SetTellsWhatItReplaced) {
  EXPECT_EQ(events_of("SET a 1"), "new a, set a");
  EXPECT_EQ(events_of("SET a 2 EX 9"), "overwritten a, set a, expire a");
  run("RPUSH list x");
  EXPECT_EQ(events_of("MSET list 1 b 2"),
            "overwritten list, type_changed list, set list, new b, set b");
  EXPECT_EQ(events_of("SET a 3 NX"), "");
  EXPECT_EQ(events_of("SET a 3 PXAT 1"), "del a");
  run_words({"GETSET", "b", std::string(2 * kMiB, 'v')});
  EXPECT_EQ(heard(), "overwritten b, set b");
  EXPECT_EQ(events_of("INCR n"), "new n, incrby n");
}

TEST_P(KeyspaceEventsTest, SetOverAnOverdueKeyExpiresItFirst) {
  listen_to("Ex");
  run("SET a 1 PX 10");
  advance(11ms);
  EXPECT_EQ(events_of("SET a 2"), "expired a");
}

TEST_P(KeyspaceEventsTest, ValueThatMovesIsAnnouncedAtBothEnds) {
  run("MSET a 1 b 2");
  EXPECT_EQ(events_of("RENAME a b"), "new b, rename_from a, rename_to b, overwritten b");
  EXPECT_EQ(events_of("COPY b c"), "new c, copy_to c");
  EXPECT_EQ(events_of("MOVE b 1"), "__keyevent@1__:new b, move_from b, __keyevent@1__:move_to b");
  run("RPUSH from x");
  EXPECT_EQ(events_of("LMOVE from to LEFT RIGHT"), "new to, rpush to, lpop from, del from");
  run("SADD set x");
  EXPECT_EQ(events_of("SMOVE set other x"), "srem set, del set, new other, sadd other");
}

TEST_P(KeyspaceEventsTest, RestoreTellsWhatItReplaced) {
  run("SET text 1");
  run("RPUSH list x");
  const std::string payload = run("DUMP text").text;
  listener.pushed();
  run_words({"RESTORE", "list", "0", payload, "REPLACE"});
  EXPECT_EQ(heard(), "new list, restore list, overwritten list, type_changed list");
  run_words({"RESTORE", "list", "1", payload, "REPLACE", "ABSTTL"});
  EXPECT_EQ(heard(), "del list");
}

TEST_P(KeyspaceEventsTest, LastElementDeletesItsKey) {
  run("SADD set a b c");
  EXPECT_EQ(events_of("SREM set nothing"), "");
  EXPECT_EQ(events_of("SPOP set"), "spop set");
  EXPECT_EQ(events_of("SPOP set 9"), "spop set, del set");
  run("ZADD scores 1 a");
  EXPECT_EQ(events_of("ZMPOP 2 missing scores MAX"), "zpopmax scores, del scores");
}

TEST_P(KeyspaceEventsTest, EmptyResultOnlyDeletesItsTarget) {
  run("SADD set a");
  run("SET target 1");
  EXPECT_EQ(events_of("SUNIONSTORE target set"),
            "overwritten target, type_changed target, sunionstore target");
  EXPECT_EQ(events_of("SINTERSTORE target set missing"), "keymiss missing, del target");
  EXPECT_EQ(events_of("SORT set ALPHA STORE target"), "new target, sortstore target");
}

TEST_P(KeyspaceEventsTest, BlockedClientAnnouncesWhatItTakes) {
  Caller taker(harness);
  taker.send("BLPOP queue 0");
  EXPECT_EQ(events_of("RPUSH queue job"), "new queue, rpush queue, lpop queue, del queue");
}

TEST_P(KeyspaceEventsTest, TransactionAnnouncesEachCommandAndNothingOfItsOwn) {
  for (const std::string_view line : {"MULTI", "GEOADD places 1 2 a", "DEL places", "FLUSHALL"}) {
    run(line);
  }
  EXPECT_EQ(events_of("EXEC"), "new places, zadd places, del places");
}

TEST_P(KeyspaceEventsTest, GroupWorkAnnouncesOnlyNewConsumers) {
  run("XADD log 1 f v");
  EXPECT_EQ(events_of("XADD log MAXLEN 1 2 f v"), "xadd log, xtrim log");
  EXPECT_EQ(events_of("XGROUP CREATE log g 0"), "xgroup-create log");
  EXPECT_EQ(events_of("XREADGROUP GROUP g c STREAMS log >"), "xgroup-createconsumer log");
  EXPECT_EQ(events_of("XCLAIM log g c 0 2"), "");
  EXPECT_EQ(events_of("XACK log g 2"), "");
}

TEST_P(KeyspaceEventsTest, FieldsHaveFourKindsOfChannel) {
  listen_to("hSTIV");
  EXPECT_EQ(events_of("HSET h f 1 gg 2"),
            "__subkeyspace@0__:h hset|1:f,2:gg, __subkeyevent@0__:hset 1:h|1:f,2:gg, "
            "__subkeyspaceitem@0__:h\nf hset, __subkeyspaceitem@0__:h\ngg hset, "
            "__subkeyspaceevent@0__:hset|h 1:f,2:gg");
  listen_to("hI");
  EXPECT_EQ(events_of("HDEL h missing f"), "__subkeyspaceitem@0__:h\nf hdel");
  EXPECT_EQ(events_of(R"(HSET "two\nlines" f 1)"), "");
}

TEST_P(KeyspaceEventsTest, KeysAndFieldsExpireUnasked) {
  listen_to("AET");
  run("SET brief 1 PX 10");
  run("HSETEX h PX 20 FIELDS 1 f 1");
  listener.pushed();
  run("DEBUG SET-ACTIVE-EXPIRE 1");
  advance(11ms);
  EXPECT_EQ(listener.next(), "pmessage * __keyevent@0__:expired brief");
  advance(10ms);
  EXPECT_EQ(listener.next(), "pmessage * __keyevent@0__:hexpired h");
  EXPECT_EQ(heard(), "__subkeyevent@0__:hexpired 1:h|1:f, del h");
}

TEST_P(KeyspaceEventsTest, SpillAndReturnAreSilent) {
  run("SET a 1");
  EXPECT_EQ(events_of("DEBUG SPILL"), "");
  EXPECT_EQ(events_of("GET a"), "");
}

TEST_P(KeyspaceEventsTest, CommandThatMeetsAnObstacleAnnouncesEachMissOnce) {
  constexpr int kElements = 3000;
  listen_to("Em");
  std::string pairs;
  for (int index = 0; index < kElements; ++index) pairs += fmt::format(" a{0} b{0}", index);
  run("SADD paged" + pairs);
  run(fmt::format("HSETEX brief PX 10 FIELDS {}{}", kElements, pairs));
  advance(11ms);
  EXPECT_EQ(events_of("SDIFF paged missing"), "keymiss missing");
  EXPECT_EQ(events_of("EXISTS missing brief"), "keymiss missing, keymiss brief");
  EXPECT_EQ(events_of("OBJECT ENCODING missing"), "");
}

}  // namespace
}  // namespace spillway
