// The life of a large value's pages: through checkpoints, spills, crashes, and the end of its key.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>
#include <string>

#include "engine/engine_test.h"
#include "storage/store/cursors.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

// Pages of such a list are removed one by one, and those of the larger as a range.
constexpr std::size_t kSmall = 500;
constexpr std::size_t kLarge = 12'000;

template <typename Base>
class Paging : public Base {
 protected:
  static std::string element(std::size_t index) { return fmt::format("{:0100}", index); }

  void push(std::string_view key, std::size_t count) {
    constexpr std::size_t kPerCommand = 100;
    this->run_each(count / kPerCommand, [&](std::size_t command) {
      std::string line = fmt::format("RPUSH {}", key);
      for (std::size_t i = 0; i < kPerCommand; ++i)
        line += " " + element(command * kPerCommand + i);
      return line;
    });
  }

  void expect_pushed(std::string_view key, std::size_t count) {
    const std::vector<std::string> elements = this->run(fmt::format("LRANGE {} 0 -1", key)).texts();
    ASSERT_EQ(elements.size(), count) << key;
    for (std::size_t index = 0; index < count; ++index) ASSERT_EQ(elements[index], element(index));
  }

  // How many objects have pages in the store, each of which must have an owner. It restarts.
  std::size_t stored_objects() {
    this->checkpoint();
    this->harness.stop();
    std::set<ObjectId> paged;
    std::set<ObjectId> owned;
    {
      const Store store(posix_file_system(), this->harness.directory.path(), kMiB);
      const Snapshot snapshot(store);
      for (PageCursor pages(snapshot, {.type = ValueType::kList}, Walk::kLong); pages.valid();
           pages.next()) {
        paged.insert(pages.page().object);
      }
      visit_owners(snapshot, [&](ObjectId object, KeyspaceId /*owner*/) { owned.insert(object); });
    }
    this->harness.start();
    EXPECT_EQ(paged, owned);
    return paged.size();
  }
};

class PagedStageTest : public Paging<StageTest> {};
SPILLWAY_TEST_AT_EVERY_STAGE(PagedStageTest);

TEST_P(PagedStageTest, EditsSurviveACrash) {
  push("list", kLarge);
  bring_to(GetParam());
  arrange("LSET list 7000 changed");
  arrange("LTRIM list 5000 -1001");
  crash_and_restart();
  EXPECT_EQ(run("LLEN list"), Reply::integer(kLarge - 6000));
  EXPECT_EQ(run("LRANGE list 1999 2001"), Reply::bulks({element(6999), "changed", element(7001)}));
}

TEST_P(PagedStageTest, NoEndOfAKeyLeavesPagesBehind) {
  for (const char* key : {"deleted", "overwritten", "expired", "replaced", "emptied"})
    push(key, kSmall);
  for (const char* key : {"large-deleted", "large-overwritten", "kept"}) push(key, kLarge);
  arrange("PEXPIRE expired 10");
  bring_to(GetParam());
  arrange("DEL deleted large-deleted");
  arrange("MSET overwritten 1 large-overwritten 1");
  arrange("RENAME kept replaced");
  arrange("LTRIM emptied 0 0");
  harness.clock.advance(11ms);
  harness.run_until([&] { return metric("expired_keys") == 1; });
  EXPECT_EQ(stored_objects(), 1U);
  expect_pushed("replaced", kLarge);
}

TEST_P(PagedStageTest, AFlushTakesWhatMovedInAndSparesWhatMovedOut) {
  for (const char* key : {"stays", "leaves", "stays-too"}) push(key, kSmall);
  arrange("SELECT 1");
  for (const char* key : {"arrives", "bystander"}) push(key, kSmall);
  bring_to(GetParam());
  arrange("MOVE arrives 0");
  arrange("SELECT 0");
  arrange("MOVE leaves 1");
  arrange("RPUSH stays more");
  push("new", kSmall);
  arrange("FLUSHDB");
  EXPECT_EQ(stored_objects(), 2U);
  arrange("SELECT 1");
  expect_pushed("leaves", kSmall);
  expect_pushed("bystander", kSmall);
}

TEST_P(PagedStageTest, ACopyIsItsOwnValue) {
  push("list", kSmall);
  bring_to(GetParam());
  arrange("COPY list copy");
  arrange("LSET list 250 changed");
  arrange("DEL list");
  EXPECT_EQ(stored_objects(), 1U);
  expect_pushed("copy", kSmall);
}

class PagingTest : public Paging<EngineTest> {
 protected:
  Connection send_with_page_held(std::string_view line) {
    arrange("LLEN list");
    harness.files.pretend_nothing_is_cached();
    fetches.close();
    Connection client = send(line);
    harness.run_until([&] { return fetches.holding(); });
    return client;
  }
};

TEST_F(PagingTest, OthersAreServedWhileACommandWaitsForPages) {
  push("list", kLarge);
  bring_to(Stage::kCold);
  const Connection writer = send_with_page_held("LSET list 6000 changed");
  EXPECT_EQ(run("INCR hot"), Reply::integer(1));
  EXPECT_TRUE(writer->received.empty());
  fetches.open();
  EXPECT_EQ(reply_to(writer), Reply::ok());
  EXPECT_EQ(metric("pages_read_in_place"), 0);
  EXPECT_EQ(run("LINDEX list 6000"), Reply::bulk("changed"));
}

TEST_F(PagingTest, APipelinesPagesAreFetchedTogetherAndItsCommandsRunOnce) {
  push("list", kLarge);
  bring_to(Stage::kCold);
  arrange("LLEN list");
  arrange("CONFIG RESETSTAT");
  harness.files.pretend_nothing_is_cached();
  const Connection client = harness.connect();
  int rounds = 0;
  client->on_served = [&] { ++rounds; };
  std::string requests;
  for (int index = 100; index < 2100; index += 100)
    requests += fmt::format("LINDEX list {}\r\n", index);
  client->send_bytes(requests + "LPOP list\r\nLLEN list\r\n");
  for (std::size_t index = 100; index < 2100; index += 100)
    EXPECT_EQ(reply_to(client), Reply::bulk(element(index)));
  EXPECT_EQ(reply_to(client), Reply::bulk(element(0)));
  EXPECT_EQ(reply_to(client), Reply::integer(kLarge - 1));
  EXPECT_LE(rounds, 3);
  EXPECT_EQ(metric("keyspace_hits"), 21);
}

TEST_F(PagingTest, APageThatChangedWhileItWasFetchedIsNotBroughtBack) {
  push("list", kSmall);
  bring_to(Stage::kCold);
  const Connection reader = send_with_page_held("LINDEX list 250");
  for (const char* line : {"MULTI", "LSET list 250 changed", "EXEC", "DEBUG SPILL"}) arrange(line);
  fetches.open();
  EXPECT_EQ(reply_to(reader), Reply::bulk("changed"));
}

TEST_F(PagingTest, APageThatCannotBeReadIsAnErrorThatChangesNothing) {
  push("list", kLarge);
  bring_to(Stage::kCold);
  arrange("LLEN list");
  fetches.fail();
  executor_reads.fail();
  EXPECT_THAT(run("LSET list 6000 changed").text, testing::StartsWith("IOERR"));
  fetches.open();
  executor_reads.open();
  expect_pushed("list", kLarge);
}

TEST_F(PagingTest, AQueueThatEmptiesBetweenCheckpointsLeavesNothingOnDisk) {
  push("queue", kLarge);
  arrange(fmt::format("LPOP queue {}", kLarge - 1));
  checkpoint();
  EXPECT_LT(metric("disk_bytes_list"), 2000);
}

TEST_F(PagingTest, MemoryAndDiskComeBackByThemselves) {
  push("list", 2 * kLarge);
  checkpoint();
  EXPECT_GT(metric("disk_bytes_list"), 2'000'000);
  arrange("DEL list");
  hurry_until([&] { return metric("disk_bytes_list") < 10'000 && metric("hot_pages") == 0; });
}

TEST_F(PagingTest, DiskComesBackAfterARestartToo) {
  push("list", 2 * kLarge);
  checkpoint();
  arrange("DEL list");
  stop_and_restart();
  hurry_until([&] { return metric("disk_bytes_list") < 10'000; });
}

TEST_F(PagingTest, TheBaseShrinksWithTheDataAfterAnHour) {
  push("list", 2 * kLarge);
  arrange("CONFIG SET auto-aof-rewrite-min-size 1mb");
  hurry_until([&] { return metric("aof_base_size") > 2'000'000; });
  arrange("DEL list");
  hurry_until([&] { return metric("disk_bytes_list") < 10'000; });
  take_turns();
  EXPECT_EQ(metric("aof_rewrite_in_progress"), 0);
  EXPECT_GT(metric("aof_current_size"), 2'000'000);
  hurry_until([&] {
    harness.clock.advance(10min);
    return metric("aof_current_size") < 1'000'000;
  });
}

TEST_F(PagingTest, OthersAreServedWhileManyFieldsExpire) {
  arrange("DEBUG SET-ACTIVE-EXPIRE 0");
  run_each(3000,
           [](std::size_t field) { return fmt::format("HSETEX hash PX 5 FIELDS 1 {} v", field); });
  arrange("HSET hash lasting v");
  harness.clock.advance(6ms);
  const Connection reader = send("HLEN hash");
  EXPECT_EQ(send("PING")->received.size(), 1U);
  EXPECT_TRUE(reader->received.empty() && metric("expired_subkeys") < 3000);
  EXPECT_EQ(reply_to(reader), Reply::integer(1));
}

TEST_F(PagingTest, PagesAreWarmedAfterARestart) {
  push("list", kLarge);
  const std::int64_t pages = metric("hot_pages");
  stop_and_restart();
  harness.run_until([&] { return metric("warming") == 0; });
  EXPECT_EQ(metric("hot_pages"), pages);
}

TEST_F(PagingTest, AValueLargerThanMemoryIsWalkedCopiedAndSortedWithinIt) {
  constexpr std::size_t kHuge = 100'000;
  arrange(kShrinkMemory);
  push("list", kHuge);
  const auto expect_within_memory = [&](std::string_view line) {
    for (const std::string_view each :
         {std::string_view("MULTI"), line, std::string_view("INFO storage")})
      arrange(each);
    EXPECT_LT(std::stoul(run("EXEC").elements.at(1).field("hot_bytes")), 5 * kMiB) << line;
  };
  expect_within_memory("LPOS list missing");
  expect_within_memory("COPY list copy");
  expect_within_memory("SORT list ALPHA STORE sorted");
  expect_pushed("copy", kHuge);
  expect_pushed("sorted", kHuge);
  EXPECT_EQ(stored_objects(), 3U);
}

TEST_F(PagingTest, ATransactionOfManyCopiesIsReplayedWithinMemory) {
  arrange("CONFIG SET maxmemory 1gb");
  push("list", kSmall);
  arrange("MULTI");
  run_each(300, [](std::size_t copy) { return fmt::format("COPY list {}", copy); });
  arrange("EXEC");
  crash_and_restart("--maxmemory 1mb");
  EXPECT_GT(metric("sorted_runs"), 1) << "nothing was written early";
  expect_pushed("0", kSmall);
  EXPECT_EQ(stored_objects(), 301U);
}

TEST_F(PagingTest, ScratchWorkDoesNotTakeTheDiskThatMustStayFree) {
  arrange(kShrinkMemory);
  push("list", kLarge);
  checkpoint();
  harness.files.pretend_free_bytes(32 * kMiB);
  hurry_until([&] { return run("SET probe 1").is_error(); });
  hurry_until([&] { return run("SORT_RO list ALPHA").is_error(); });
  EXPECT_THAT(run("SORT_RO list ALPHA").text, testing::HasSubstr("the disk is short of room"));

  // After an edit it can no longer fail, and takes memory instead.
  arrange("MULTI");
  arrange("LPOP list");
  arrange("SORT_RO list ALPHA LIMIT 0 1");
  EXPECT_EQ(run("EXEC"), Reply::array({Reply::bulk(element(0)), Reply::bulks({element(1)})}));
}

TEST_F(PagingTest, PagesWrittenEarlyAreDroppedAfterACrashAndMadeAgain) {
  arrange(kShrinkMemory);
  push("list", 3 * kLarge);
  checkpoint();
  arrange("SORT list ALPHA STORE sorted");
  crash_and_restart("--maxmemory 1gb");
  expect_pushed("sorted", 3 * kLarge);
  EXPECT_EQ(stored_objects(), 2U);
}

}  // namespace
}  // namespace spillway
