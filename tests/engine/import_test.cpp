// The import functions, and an engine that starts in a directory that Redis left.

#include "engine/import/import.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <list>
#include <mutex>
#include <string>

#include "config/load_settings.h"
#include "support/engine_harness.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

std::string resp(std::initializer_list<std::string_view> lines) {
  std::string bytes;
  for (const std::string_view line : lines) bytes += encode_request(words_of(line));
  return bytes;
}

auto refuses(const std::string& message) { return ThrowsMessage<StorageError>(HasSubstr(message)); }

class ImportTest : public testing::Test {
 protected:
  ImportTest() {
    harness_.stop();
    empty_directory();
    job_.settings.dir = directory_;
    job_.settings.fetch_threads = 2;
  }

  void empty_directory() const {
    fs::remove_all(directory_);
    fs::create_directory(directory_);
  }
  std::vector<std::string> entries() { return harness_.files.list(directory_); }

  void run_in_redis(std::string_view options, std::initializer_list<std::string_view> lines) const {
    ServerProcess redis(redis_command(directory_, options));
    SocketClient client(redis.port());
    for (const std::string_view line : lines) EXPECT_FALSE(client.run(line).is_error()) << line;
    EXPECT_EQ(redis.stop().code, 0);
  }
  ImportReport import_text(const std::string& text) {
    write_file(source_ / "log.aof", text);
    return import_aof(job_, locate_aof(job_.files, source_ / "log.aof"));
  }
  Reply start_and_run(std::string_view line, std::string_view options = "") {
    harness_.start(options);
    Reply reply = harness_.run(line);
    harness_.stop();
    return reply;
  }
  // Sets `n` to 1, 2 and 3, a second apart.
  void count_slowly() {
    harness_.start();
    for (int step = 0; step < 3; ++step) {
      harness_.clock.advance(1s);
      harness_.run("INCR n");
    }
    harness_.stop();
  }

  EngineHarness harness_;
  const std::string directory_ = harness_.directory.path();
  TempDirectory source_;
  ImportJob job_{.files = harness_.files, .clock = harness_.clock, .settings = default_settings()};
};

TEST_F(ImportTest, FormsThatOnlyRedisLogsAreTakenAsRedisTakesThem) {
  std::vector<std::string> many = {"PFADD", "counter"};
  for (int element = 0; element < 3000; ++element) many.push_back(std::to_string(element));
  const ImportReport report = import_text(
      resp({"SELECT 0", "SETEX relative 100 v", "XADD s 1-1 a b", "XADD s 1-2 a b",
            "XTRIM s MAXLEN = 1 LIMIT 10", "PING", "PUBLISH news x", "LPUSH relative wrong"}) +
      encode_request(many));
  EXPECT_EQ(report.keys, 3);
  EXPECT_EQ(report.failed_commands, 1);
  harness_.start();
  EXPECT_EQ(harness_.run("TTL relative"), Reply::integer(100));
  EXPECT_EQ(harness_.run("XLEN s"), Reply::integer(1));
  EXPECT_EQ(harness_.run("PFDEBUG ENCODING counter"), Reply::status("dense"));
}

TEST_F(ImportTest, ScriptsOfOldLogsRun) {
  import_text(
      resp({R"x(EVAL "redis.call('incrby', KEYS[1], 2)" 1 n)x", R"x(SCRIPT LOAD "return 1")x",
            "EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0"}));
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("2"));
}

TEST_F(ImportTest, ScriptOfAnOldLogGoesOnAfterItHasPublished) {
  const ImportReport report = import_text(
      resp({R"x(EVAL "redis.call('publish', 'news', 'x') redis.call('set', 'after', 1)" 0)x"}));
  EXPECT_EQ(report.failed_commands, 0);
  EXPECT_EQ(start_and_run("GET after"), Reply::bulk("1"));
}

TEST_F(ImportTest, CommandThatMightWorkInRedisStopsTheImportAndLeavesNothing) {
  const std::string sound = resp({"SET k v"});
  for (const char* line : {"ARSET a 0 v", "SET k v NEWOPTION", "SET k", "SELECT 16", "SHUTDOWN"}) {
    EXPECT_THAT([&] { import_text(sound + resp({line})); },
                refuses(fmt::format("at offset {} of {}", sound.size(), source_ / "log.aof")));
    EXPECT_THAT(entries(), ElementsAre("spillway.lock"));
  }
  job_.skip_unsupported = true;
  EXPECT_THAT(import_text(sound + resp({"ARSET a 0 v"})).skipped, ElementsAre(Pair("arset", 1)));
}

TEST_F(ImportTest, TornTailIsLeftOutUnlessTheSettingForbidsIt) {
  const std::string text = resp({"INCR n", "MULTI", "INCR n"});
  job_.settings.aof_load_truncated = false;
  EXPECT_THAT([&] { import_text(text); }, refuses("aof-load-truncated"));
  job_.settings.aof_load_truncated = true;
  EXPECT_TRUE(import_text(text).torn);
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("1"));
}

TEST_F(ImportTest, DataIsReplacedOnlyWhenAskedAndThenKept) {
  import_text(resp({"SET k first"}));
  EXPECT_THAT([&] { import_text(resp({"SET k second"})); }, refuses("is not empty"));
  job_.replace = true;
  const std::string aside = import_text(resp({"SET k second"})).set_aside_in;
  EXPECT_EQ(start_and_run("GET k"), Reply::bulk("second"));
  import_aof(job_, locate_aof(job_.files, aside));
  EXPECT_EQ(start_and_run("GET k"), Reply::bulk("first"));
}

TEST_F(ImportTest, LogLargerThanMemoryIsImportedAndRebuilt) {
  job_.settings.maxmemory_bytes = kMiB;
  std::string text;
  for (int step = 0; step < 8000; ++step) {
    text += encode_request({"APPEND", std::to_string(step % 4000), std::string(500, 'v')});
  }
  EXPECT_EQ(import_text(text).keys, 4000);
  EXPECT_EQ(rebuild_store(job_).keys, 4000);
  EXPECT_EQ(start_and_run("STRLEN 1234"), Reply::integer(1000));
}

TEST_F(ImportTest, CopyOfAStoreGoesOnFromItsPosition) {
  count_slowly();
  fs::copy(harness_.directory / "store", source_ / "store");
  count_slowly();
  fs::rename(harness_.directory / "appendonlydir", source_ / "appendonlydir");
  empty_directory();
  import_store(
      job_, [&](const std::string& path) { fs::copy(source_ / "store", path); },
      locate_aof(job_.files, source_.path()));
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("6"));
}

TEST_F(ImportTest, LoneDumpIsImportedOnceAndBecomesTheBase) {
  run_in_redis("--dbfilename my.rdb", {"INCR n", "SAVE"});
  const std::string dump = read_file(harness_.directory / "my.rdb");
  EXPECT_EQ(start_and_run("INCR n", "--dbfilename my.rdb"), Reply::integer(2));
  EXPECT_EQ(start_and_run("INCR n"), Reply::integer(3));
  EXPECT_EQ(read_file(harness_.directory / "my.rdb"), dump);
  EXPECT_EQ(read_file(harness_.directory / "appendonlydir/appendonly.aof.2.base.rdb"), dump);
}

TEST_F(ImportTest, KeyThatExpiredBeforeTheImportIsInNoBase) {
  const std::int64_t now = to_unix_ms(Clock().now());
  run_in_redis("", {"RPUSH list old", fmt::format("PEXPIREAT list {}", now + 100'000), "SAVE"});
  harness_.clock.advance(from_unix_ms(now) + 1h - harness_.clock.now());
  EXPECT_EQ(start_and_run("RPUSH list new"), Reply::integer(1));
  fs::remove_all(harness_.directory / "store");
  EXPECT_EQ(start_and_run("LRANGE list 0 -1"), Reply::bulks({"new"}));
}

TEST_F(ImportTest, DamagedDumpIsRefusedWithItsOffset) {
  run_in_redis("", {"SET k v", "SAVE"});
  fs::resize_file(harness_.directory / "dump.rdb",
                  fs::file_size(harness_.directory / "dump.rdb") - 3);
  EXPECT_THAT([&] { harness_.start(); },
              ThrowsMessage<StorageError>(AllOf(HasSubstr("dump.rdb"), HasSubstr("offset"))));
  EXPECT_THAT(entries(), UnorderedElementsAre("dump.rdb", "spillway.lock"));
}

TEST_F(ImportTest, LogUnderOtherNamesIsImportedAndMayNotReturn) {
  const std::string names = "--appenddirname logs --appendfilename my.aof";
  run_in_redis("--appendonly yes " + names, {"INCR n"});
  EXPECT_EQ(start_and_run("GET n", names), Reply::bulk("1"));
  EXPECT_TRUE(fs::exists(harness_.directory / "before-import.1/logs/my.aof.manifest"));
  run_in_redis("--appendonly yes " + names, {"INCR n"});
  EXPECT_THAT([&] { harness_.start(); }, refuses("my.aof.manifest, so it may hold writes"));
}

TEST_F(ImportTest, LogThatIsStillWrittenToStaysInPlace) {
  const std::string log = harness_.directory / "appendonly.aof";
  write_file(log, resp({"INCR n"}));
  job_.replace = true;
  job_.progress = [&](const ImportProgress&) { write_file(log, resp({"INCR n", "INCR n"})); };
  EXPECT_THAT([&] { import_aof(job_, locate_aof(job_.files, log)); }, refuses("changed while"));
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("2"));
}

TEST_F(ImportTest, LogOfAnIdleRedisStaysInPlace) {
  ServerProcess redis(redis_command(directory_, "--appendonly yes"));
  SocketClient client(redis.port());
  EXPECT_EQ(client.run("INCR n"), Reply::integer(1));
  EXPECT_THAT([&] { harness_.start(); }, refuses("is open for writing"));
  EXPECT_EQ(client.run("INCR n"), Reply::integer(2));
  EXPECT_EQ(redis.stop().code, 0);
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("2"));
}

TEST_F(ImportTest, CrashAtAnyFileOperationLosesNothing) {
  run_in_redis("--appendonly yes", {"INCR n", "RPUSH list a b"});
  const std::string incr_name = "appendonlydir/appendonly.aof.1.incr.aof";
  const std::string incr = read_file(harness_.directory / incr_name);

  std::mutex mutex;
  std::list<TempDirectory> crashes;
  harness_.files.watch([&](FileOperation operation, const std::string& path) {
    // The store's own crashes have their tests, and until it is published any of them is the same.
    if (operation == FileOperation::kRead || path.find("/store/") != std::string::npos) return;
    const std::lock_guard lock(mutex);
    std::error_code vanished;
    fs::copy(directory_, crashes.emplace_back().path(), fs::copy_options::recursive, vanished);
  });
  job_.replace = true;
  import_aof(job_, locate_aof(job_.files, directory_));
  harness_.files.watch(nullptr);

  EXPECT_GT(crashes.size(), 30);
  for (const TempDirectory& crash : crashes) {
    fs::remove_all(directory_);
    fs::copy(crash.path(), directory_, fs::copy_options::recursive);
    ASSERT_EQ(start_and_run("GET n"), Reply::bulk("1"));
    ASSERT_EQ(read_file(harness_.directory / ("before-import.1/" + incr_name)), incr);
    ASSERT_THAT(entries(),
                UnorderedElementsAre("appendonlydir", "before-import.1", "spillway.lock", "store"));
  }
}

TEST_F(ImportTest, RedisMayGoOnAfterAnImportThatMovedNothing) {
  run_in_redis("--appendonly yes", {"INCR n"});
  harness_.files.watch([](FileOperation operation, const std::string& path) {
    if (operation == FileOperation::kRename && path.find("before-import") != std::string::npos) {
      throw StorageError("disk fault");
    }
  });
  EXPECT_THAT([&] { harness_.start(); }, refuses("disk fault"));
  harness_.files.watch(nullptr);
  run_in_redis("--appendonly yes", {"INCR n"});
  EXPECT_EQ(start_and_run("GET n"), Reply::bulk("2"));
}

}  // namespace
}  // namespace spillway
