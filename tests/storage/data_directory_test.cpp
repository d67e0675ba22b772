// Whether a store and a log belong together, as a starting engine judges it.

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "storage/store/database.h"
#include "storage/store/store.h"
#include "support/engine_harness.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class DataDirectoryTest : public testing::Test {
 protected:
  DataDirectoryTest() {
    harness_.run("INCR counter");
    harness_.stop();
  }

  void rewrite_base() {
    harness_.start();
    harness_.run("BGREWRITEAOF");
    while (harness_.metric("aof_rewrites") == 0) harness_.engine().take_turn();
    harness_.stop();
  }

  void replace_state(const std::string& text) {
    const Store store(harness_.files, harness_.directory.path(), kMiB);
    Database& database = store.database();
    database.check(database.db->Put({}, database.families[kSystemFamily], kStateKey, text), "put");
  }

  void expect_refusal(const std::string& message) {
    EXPECT_THAT([&] { harness_.start(); }, ThrowsMessage<StorageError>(HasSubstr(message)));
  }
  void expect_counter(std::string_view value) {
    harness_.start();
    EXPECT_EQ(harness_.run("GET counter"), Reply::bulk(value));
  }

  EngineHarness harness_;
  const std::string store_ = harness_.directory / "store";
  const std::string log_ = harness_.directory / "appendonlydir";
  const std::string aside_ = harness_.directory / "aside";
};

TEST_F(DataDirectoryTest, LostStoreIsRebuiltFromALogOfTheWholeHistory) {
  fs::remove_all(store_);
  expect_counter("1");
}

TEST_F(DataDirectoryTest, LostStoreIsRebuiltFromTheBaseAndTheCommitsAfterIt) {
  rewrite_base();
  harness_.start();
  harness_.run("INCR counter");
  harness_.crash();
  fs::remove_all(store_);
  expect_counter("2");
  harness_.run("INCR counter");
  harness_.crash();
  expect_counter("3");
}

TEST_F(DataDirectoryTest, LostStoreIsRefusedIfTheLogHasNoBase) {
  harness_.start("--appendonly no");
  harness_.run("INCR counter");
  harness_.stop();
  fs::rename(store_, aside_);
  expect_refusal(store_ + " is missing or empty");
  fs::rename(aside_, store_);
  expect_counter("2");
}

TEST_F(DataDirectoryTest, OlderStoreCatchesUpFromTheLog) {
  fs::copy(store_, aside_);
  harness_.start();
  harness_.run("INCR counter");
  harness_.stop();
  fs::remove_all(store_);
  fs::rename(aside_, store_);
  expect_counter("2");
}

TEST_F(DataDirectoryTest, StoreOlderThanTheBaseIsRefused) {
  fs::copy(store_, aside_);
  rewrite_base();
  fs::remove_all(store_);
  fs::rename(aside_, store_);
  expect_refusal("the store needs incr file 2");
}

TEST_F(DataDirectoryTest, LostLogIsRefused) {
  fs::rename(log_, aside_);
  expect_refusal("has no manifest");
  fs::rename(aside_, log_);
  expect_counter("1");
}

TEST_F(DataDirectoryTest, LogFilesWithoutManifestOrStoreAreRefused) {
  fs::remove_all(store_);
  fs::remove(log_ + "/appendonly.aof.manifest");
  expect_refusal("holds log files but no manifest");
}

TEST_F(DataDirectoryTest, EmptyManifestIsRefused) {
  write_file(log_ + "/appendonly.aof.manifest", "");
  expect_refusal("lists no incr file");
}

TEST_F(DataDirectoryTest, LogOfAnotherLineageIsRefused) {
  EngineHarness other;
  other.stop();
  fs::remove_all(log_);
  fs::copy(other.directory / "appendonlydir", log_);
  expect_refusal("belongs to another database");
}

TEST_F(DataDirectoryTest, LostBaseIsWrittenAgain) {
  rewrite_base();
  ASSERT_TRUE(fs::remove(log_ + "/appendonly.aof.4.base.rdb"));
  expect_counter("1");
  harness_.stop();
  EXPECT_TRUE(fs::exists(log_ + "/appendonly.aof.6.base.rdb"));
}

TEST_F(DataDirectoryTest, StoreOfANewerFormatIsRefused) {
  const std::string newer = std::to_string(kFormatVersion + 1);
  replace_state("format " + newer + "\nanything else\n");
  expect_refusal(store_ + " is in disk format " + newer);
}

TEST_F(DataDirectoryTest, StoreWithAMalformedStateIsRefused) {
  replace_state("format 1\nlog 2 x\n");
  expect_refusal("the state of " + store_ + " is malformed");
}

}  // namespace
}  // namespace spillway
