#include "storage/aof/log_recovery.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "spillway/hash.h"
#include "support/reply.h"
#include "support/temp_directory.h"
#include "support/watched_file_system.h"

namespace spillway {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr Lineage kLineage = 77;
constexpr std::size_t kSectorBytes = 512;
constexpr UnixMillis kTime = from_unix_ms(1'800'000'000'000);

std::string set_command(std::string_view value) {
  return encode_request({"SET", "key", std::string(value)});
}

std::string written_by_redis() { return encode_request({"SELECT", "0"}) + set_command("theirs"); }

// Each commit is one SET, and is known by its value. Writing starts in file 2, as a server's does.
class LogRecoveryTest : public testing::Test {
 protected:
  LogRecoveryTest() {
    aof_.create(kLineage);
    recover();
    start_file();
  }

  // These two return the offset after the commit.
  std::size_t write(std::string_view value) {
    ByteBuffer payload;
    payload.append(set_command(value));
    writer_->append(++commits_, kTime, payload);
    return end();
  }
  std::size_t commit(std::string_view value) {
    write(value);
    writer_->sync();
    return end();
  }
  std::size_t end() const { return writer_->position().offset; }
  void start_file() { writer_ = aof_.start_incr(kLineage, commits_); }
  void finish_file() { writer_->finish(kTime); }
  void rotate() {
    finish_file();
    start_file();
  }

  std::string path(int file = 2) const {
    return aof_.path("appendonly.aof." + std::to_string(file) + ".incr.aof");
  }
  void overwrite(std::size_t offset, std::string_view bytes) {
    files_.open(path(), OpenMode::kUpdate)->write(offset, bytes);
  }
  void zero(std::size_t from, std::size_t to) { overwrite(from, std::string(to - from, '\0')); }
  void flip(std::size_t offset) {
    overwrite(offset, std::string(1, static_cast<char>(read_file(path())[offset] ^ 1)));
  }
  void cut(std::size_t size) { std::filesystem::resize_file(path(), size); }
  void append(std::string_view bytes) { overwrite(size(), bytes); }
  std::size_t size() const { return std::filesystem::file_size(path()); }

  std::vector<std::string> recover(LogPosition from = {.file = 1}) {
    std::vector<std::string> values;
    recovered_ = recover_log(AofDirectory(files_, directory_.path()), kLineage, from,
                             [&](std::string_view commands, const LogPosition&) {
                               values.push_back(Reply::take(commands).value().texts().back());
                             });
    return values;
  }

  void expect_refusal(const std::string& message, LogPosition from = {.file = 1}) {
    const std::string before = read_file(path());
    EXPECT_THAT([&] { recover(from); }, ThrowsMessage<StorageError>(HasSubstr(message)));
    EXPECT_TRUE(read_file(path()) == before) << "a refused file was changed";
  }
  void expect_damage_at(std::size_t offset) {
    expect_refusal(path() + " is damaged in the commit at offset " + std::to_string(offset) + ",");
  }
  void expect_foreign_from(std::size_t offset) {
    expect_refusal(path() + " holds commands from offset " + std::to_string(offset) + " on");
  }

  TempDirectory directory_;
  WatchedFileSystem files_;
  AofDirectory aof_{files_, directory_.path()};
  std::unique_ptr<IncrWriter> writer_;
  CommitNumber commits_ = 0;
  LogPosition recovered_;
};

TEST_F(LogRecoveryTest, CommitsComeBackInOrderAcrossFiles) {
  commit("a");
  rotate();
  rotate();
  commit("b");
  finish_file();
  EXPECT_THAT(recover(), ElementsAre("a", "b"));
  EXPECT_EQ(recovered_.file, 4);
  EXPECT_EQ(recovered_.offset, end());
  EXPECT_EQ(recovered_.commit, 2);
}

TEST_F(LogRecoveryTest, CommitsThatTheStoreHoldsAreSkipped) {
  commit("a");
  const LogPosition checkpoint = writer_->position();
  commit("b");
  EXPECT_THAT(recover(checkpoint), ElementsAre("b"));
  EXPECT_THAT(recover(writer_->position()), IsEmpty());
  EXPECT_EQ(recovered_.commit, 2);
}

TEST_F(LogRecoveryTest, CommitLargerThanTheReadWindowIsWhole) {
  const std::string large(5 * kMiB, 'x');
  commit("a");
  commit(large);
  commit("b");
  EXPECT_TRUE(recover() == (std::vector<std::string>{"a", large, "b"}));
}

TEST_F(LogRecoveryTest, TailIsSyncedBeforeItIsApplied) {
  write("a");
  bool synced = false;
  files_.watch([&](FileOperation operation, const std::string& file) {
    synced = synced || (operation == FileOperation::kSync && file == path());
  });
  bool applied_after_sync = false;
  recover_log(aof_, kLineage, {.file = 1},
              [&](std::string_view, const LogPosition&) { applied_after_sync = synced; });
  EXPECT_TRUE(applied_after_sync);
}

TEST_F(LogRecoveryTest, ZeroPaddingIsCut) {
  const std::size_t sound = commit("a");
  ASSERT_GT(size(), sound);
  EXPECT_THAT(recover(), ElementsAre("a"));
  EXPECT_EQ(size(), sound);
}

TEST_F(LogRecoveryTest, CommitTornAtAnyByteIsCutWithOrWithoutPadding) {
  const std::size_t sound = commit("a");
  const std::size_t whole = write("b");
  const std::string bytes = read_file(path());
  for (std::size_t tear = sound; tear < whole; ++tear) {
    for (const std::size_t length : {tear, bytes.size()}) {
      write_file(path(), bytes.substr(0, tear));
      cut(length);
      ASSERT_THAT(recover(), ElementsAre("a")) << tear;
      ASSERT_EQ(size(), sound) << tear;
    }
  }
}

TEST_F(LogRecoveryTest, UnsyncedSectorsMayLandInAnyOrder) {
  const std::vector<std::string> values = {"a", std::string(700, 'b'), "c", std::string(900, 'd')};
  const std::vector<std::size_t> ends = {commit(values[0]), write(values[1]), write(values[2]),
                                         write(values[3])};
  const std::string bytes = read_file(path());
  const std::size_t sectors = (ends.back() - 1) / kSectorBytes + 1;
  for (unsigned lost = 1; lost < 1U << sectors; ++lost) {
    SCOPED_TRACE(lost);
    overwrite(0, bytes);
    std::size_t first_hole = ends.back();
    for (std::size_t sector = 0; sector < sectors; ++sector) {
      if ((lost >> sector & 1) == 0) continue;
      const std::size_t hole = std::max(ends[0], sector * kSectorBytes);
      zero(hole, (sector + 1) * kSectorBytes);
      first_hole = std::min(first_hole, hole);
    }
    const auto whole = std::ranges::upper_bound(ends, first_hole) - ends.begin();
    ASSERT_EQ(recover(), std::vector(values.begin(), values.begin() + whole));
  }
}

TEST_F(LogRecoveryTest, ClosingCommitThatNeverLandedIsCut) {
  const std::size_t sound = commit("a");
  finish_file();
  zero(sound, size());
  EXPECT_THAT(recover(), ElementsAre("a"));
  EXPECT_EQ(size(), sound);
}

TEST_F(LogRecoveryTest, ClosingCommitThatLostItsFirstSectorIsCut) {
  const std::size_t sound = commit("a");
  finish_file();
  zero(sound, sound + 20);
  EXPECT_THAT(recover(), ElementsAre("a"));
}

TEST_F(LogRecoveryTest, PaddingAfterTheClosingCommitIsCut) {
  commit("a");
  finish_file();
  cut(kIncrPaddingUnit);
  EXPECT_THAT(recover(), ElementsAre("a"));
  EXPECT_EQ(size(), end());
}

TEST_F(LogRecoveryTest, AnyDamagedByteThatALaterCommitVouchesForIsRefused) {
  const std::size_t start = commit("a");
  const std::size_t stop = commit("b");
  write("c");
  cut(end());
  for (std::size_t offset = start; offset < stop; ++offset) {
    SCOPED_TRACE(offset);
    flip(offset);
    expect_damage_at(start);
    flip(offset);
  }
}

TEST_F(LogRecoveryTest, HoleOverSeveralSyncedCommitsIsRefused) {
  const std::size_t start = commit("a");
  commit("b");
  const std::size_t stop = commit("c");
  commit("d");
  zero(start, stop);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, IdlenessVouchesForTheLastCommitOnceItIsSynced) {
  const std::size_t start = end();
  write("a");
  EXPECT_FALSE(writer_->vouch(kTime));
  writer_->sync();
  EXPECT_TRUE(writer_->vouch(kTime));
  EXPECT_FALSE(writer_->vouch(kTime));
  flip(start + 5);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, CleanStopVouchesForTheLastCommit) {
  const std::size_t start = end();
  write("a");
  finish_file();
  flip(start + 5);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, UnvouchedDamageInAnEarlierFileIsRefused) {
  const std::size_t start = commit("a");
  commit("b");
  recover();
  start_file();
  flip(start + 5);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, DamagedLastTrailerOfAnEarlierFileIsNotBlamedOnRedis) {
  const std::size_t start = commit("a");
  const std::size_t stop = commit("b");
  recover();
  start_file();
  flip(stop - 5);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, EarlierFileThatEndsInsideACommitIsRefused) {
  const std::size_t start = commit("a");
  commit("b");
  rotate();
  cut(start + 10);
  expect_damage_at(start);
}

TEST_F(LogRecoveryTest, EarlierFileThatLostWholeCommitsIsRefused) {
  const std::size_t kept = commit("a");
  commit("b");
  rotate();
  commit("c");
  cut(kept);
  expect_refusal(".incr.aof");
}

TEST_F(LogRecoveryTest, FileShorterThanTheStoresPositionIsRefused) {
  const std::size_t kept = commit("a");
  commit("b");
  cut(kept);
  expect_refusal(path() + " ends at offset " + std::to_string(kept), writer_->position());
}

TEST_F(LogRecoveryTest, ValueThatImitatesATrailerIsOnlyAValue) {
  // Right in all but the salt. It ends the commit where the value starts, and vouches for it.
  constexpr std::size_t kValueBytes = 200;
  const std::size_t sound = commit("a");
  const std::string command = set_command(std::string(kValueBytes, ' '));
  const std::string before = command.substr(0, command.size() - kValueBytes - 2);
  std::string value = CommitTrailer{.number = 2,
                                    .time = kTime,
                                    .payload_bytes = before.size(),
                                    .payload_checksum = hash_bytes(before, 0),
                                    .synced_bytes = sound + 1}
                          .format(0, sound + before.size());
  value.resize(kValueBytes, ' ');
  const std::size_t whole = write(value);
  EXPECT_THAT(recover(), ElementsAre("a", value));

  cut(whole - 5);
  EXPECT_THAT(recover(), ElementsAre("a"));
}

TEST_F(LogRecoveryTest, CopyOfACommitAtAnotherOffsetIsNotReplayed) {
  const std::size_t start = end();
  const std::size_t stop = commit("a");
  overwrite(stop, read_file(path()).substr(start, stop - start));
  EXPECT_THAT(recover(), ElementsAre("a"));
}

TEST_F(LogRecoveryTest, StaleCommitOfAnotherFileIsNotReplayed) {
  const std::size_t start = end();
  const std::string payload = set_command("stale");
  const CommitTrailer trailer{
      .number = 1, .payload_bytes = payload.size(), .payload_checksum = hash_bytes(payload, 0)};
  const auto put_commit_salted_for = [&](int file) {
    const std::uint64_t salt = IncrHeader::parse(read_file(path(file)), "").value().salt;
    overwrite(start, payload + trailer.format(salt, start + payload.size()));
  };
  put_commit_salted_for(1);
  EXPECT_THAT(recover(), IsEmpty());
  put_commit_salted_for(2);
  EXPECT_THAT(recover(), ElementsAre("stale"));
}

TEST_F(LogRecoveryTest, CommandsAfterTheClosingCommitAreRefused) {
  commit("a");
  finish_file();
  append(set_command("theirs") + "*3\r\n$3\r\nSE");
  expect_foreign_from(end());
}

TEST_F(LogRecoveryTest, CommandsAfterRedisTimestampAreRefused) {
  commit("a");
  finish_file();
  append("#TS:1800000000\r\n" + written_by_redis());
  expect_foreign_from(end());
}

TEST_F(LogRecoveryTest, CommandsAfterPaddingWasCutByHandAreRefused) {
  cut(commit("a"));
  append(written_by_redis());
  expect_foreign_from(end());
  cut(size() - 3);
  expect_foreign_from(end());
}

TEST_F(LogRecoveryTest, CommandsOfRedisAfterPartOfACommitAreRefused) {
  const std::size_t sound = commit("a");
  write("b");
  cut(sound + set_command("b").size());
  append(written_by_redis());
  expect_foreign_from(sound);
}

TEST_F(LogRecoveryTest, HalfACommandAfterTheClosingCommitIsCut) {
  commit("a");
  finish_file();
  append("*2\r\n$6\r\nSEL");
  EXPECT_THAT(recover(), ElementsAre("a"));
  EXPECT_EQ(size(), end());
}

TEST_F(LogRecoveryTest, MissingFileIsRefused) {
  rotate();
  rotate();
  files_.remove(path(3));
  expect_refusal(path(3) + " is missing");
}

TEST_F(LogRecoveryTest, SwappedFilesAreRefused) {
  commit("a");
  rotate();
  commit("b");
  finish_file();
  const std::string second = read_file(path(2));
  write_file(path(2), read_file(path(3)));
  write_file(path(3), second);
  expect_refusal(path(2) + " is not incr file 2 of this database");
}

TEST_F(LogRecoveryTest, FileOfAnotherLineageIsRefused) {
  write_file(path(), IncrHeader{.lineage = kLineage + 1, .sequence = 2}.format());
  expect_refusal(path() + " is not incr file 2 of this database");
}

TEST_F(LogRecoveryTest, ManifestThatSkipsAFileIsRefused) {
  commit("a");
  rotate();
  Manifest manifest = aof_.manifest().value();
  manifest.incrs.erase(manifest.incrs.begin() + 1);
  write_file(aof_.path("appendonly.aof.manifest"), manifest.format());
  expect_refusal(path(3) + " is not incr file 2 of this database");
  expect_refusal("the store needs incr file 2", {.file = 2});
}

TEST_F(LogRecoveryTest, ManifestThatLacksTheNewestFileIsRefused) {
  commit("a");
  const Manifest older = aof_.manifest().value();
  rotate();
  commit("b");
  write_file(aof_.path("appendonly.aof.manifest"), older.format());
  expect_refusal(path(3));
}

TEST_F(LogRecoveryTest, NewFileThatNeverReachedTheManifestIsIgnored) {
  commit("a");
  const Manifest older = aof_.manifest().value();
  rotate();
  write_file(aof_.path("appendonly.aof.manifest"), older.format());
  EXPECT_THAT(recover(), ElementsAre("a"));
}

TEST_F(LogRecoveryTest, DamagedHeaderIsRefused) {
  commit("a");
  flip(20);
  expect_refusal(path() + " does not start with Spillway's header");
}

TEST_F(LogRecoveryTest, NewerFormatIsRefusedWhateverFollowsItsVersion) {
  const std::string newer = std::to_string(kFormatVersion + 1);
  write_file(path(), "#spillway " + newer + " anything\r\n");
  EXPECT_THAT([&] { identify_log(aof_); },
              ThrowsMessage<StorageError>(AllOf(HasSubstr(path() + " is in disk format " + newer),
                                                HasSubstr("newer Spillway"))));
}

}  // namespace
}  // namespace spillway
