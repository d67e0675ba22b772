// Faults after which nobody knows what the disk holds: the process must end, and the next must
// start.

#include <gmock/gmock.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "storage/aof/log_recovery.h"
#include "storage/aof/log_writer.h"
#include "storage/store/checkpoint_writer.h"
#include "storage/store/cursors.h"
#include "support/temp_directory.h"
#include "support/watched_file_system.h"

namespace spillway {
namespace {

using testing::ExitedWithCode;

constexpr Lineage kLineage = 77;

// A fork would lack RocksDB's threads, so the dying process is a new run of this program. It learns
// of the directory through its environment.
class HaltDeathTest : public testing::Test {
 protected:
  static constexpr const char* kVariable = "SPILLWAY_DEATH_TEST_DIRECTORY";

  HaltDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    if (std::getenv(kVariable) == nullptr) {
      setenv(kVariable, owned_.emplace().path().c_str(), 1);
    } else {
      spdlog::set_default_logger(spdlog::stderr_logger_mt("dying"));
    }
    path_ = std::getenv(kVariable);
  }
  ~HaltDeathTest() override { unsetenv(kVariable); }

  void fail(FileOperation failing, const std::string& part_of_path) {
    files_.watch([=](FileOperation operation, const std::string& path) {
      if (operation != failing || path.find(part_of_path) == std::string::npos) return;
      throw StorageError("disk fault");
    });
  }

  void checkpoint_until_failure_of(FileOperation failing) {
    Store store(files_, path_, kMiB);
    for (const CommitNumber commit : {1U, 2U}) {
      CheckpointWriter writer(store);
      writer.put_head(1, {0, "key"}, {.bytes = std::to_string(commit)});
      writer.commit({.log_position = {.commit = commit}});
      fail(failing, "MANIFEST-");
    }
  }
  void expect_store_agrees_with_its_state() {
    const Store store(files_, path_, kMiB);
    const HeadCursor cursor(Snapshot(store), 1, {}, Walk::kShort);
    ASSERT_TRUE(cursor.valid());
    EXPECT_EQ(cursor.head().bytes, std::to_string(store.read_state().value().log_position.commit));
  }

  // Exits with success if the commit is released.
  void commit_despite_failure_of(FileOperation failing) {
    AofDirectory aof(files_, path_);
    aof.create(kLineage);
    const Clock clock;
    LogWriter log(aof, kLineage, 0, FsyncPolicy::kAlways, clock, [] { std::_Exit(EXIT_SUCCESS); });
    fail(failing, ".incr.aof");
    ByteBuffer commands;
    commands.append("*1\r\n$8\r\nFLUSHALL\r\n");
    log.submit(1, std::move(commands));
    log.finish();
  }

  void rotate_despite_failed_rename() {
    AofDirectory aof(files_, path_);
    aof.create(kLineage);
    fail(FileOperation::kRename, "manifest");
    aof.start_incr(kLineage, 0);
  }

  std::optional<TempDirectory> owned_;
  std::string path_;
  WatchedFileSystem files_;
};

TEST_F(HaltDeathTest, FailedSyncOfRocksDbsManifestLeavesAStoreThatOpens) {
  EXPECT_EXIT(checkpoint_until_failure_of(FileOperation::kSync), ExitedWithCode(EXIT_FAILURE),
              "cannot checkpoint to .*disk fault");
  expect_store_agrees_with_its_state();
}

TEST_F(HaltDeathTest, FailedWriteOfRocksDbsManifestLeavesAStoreThatOpens) {
  EXPECT_EXIT(checkpoint_until_failure_of(FileOperation::kWrite), ExitedWithCode(EXIT_FAILURE),
              "cannot checkpoint to .*disk fault");
  expect_store_agrees_with_its_state();
}

TEST_F(HaltDeathTest, CommitThatFailsToBeWrittenIsNotReleased) {
  EXPECT_EXIT(commit_despite_failure_of(FileOperation::kWrite), ExitedWithCode(EXIT_FAILURE),
              "disk fault");
}

TEST_F(HaltDeathTest, CommitThatFailsToSyncIsNotReleased) {
  EXPECT_EXIT(commit_despite_failure_of(FileOperation::kSync), ExitedWithCode(EXIT_FAILURE),
              "disk fault");
}

TEST_F(HaltDeathTest, FailureToReplaceTheLogsManifestLeavesTheOldOne) {
  EXPECT_EXIT(rotate_despite_failed_rename(), ExitedWithCode(EXIT_FAILURE), "disk fault");
  const AofDirectory aof(files_, path_);
  EXPECT_EQ(identify_log(aof), kLineage);
  EXPECT_EQ(aof.manifest()->incrs.size(), 1);
}

}  // namespace
}  // namespace spillway
