#include "storage/aof/aof_directory.h"

#include <gmock/gmock.h>

#include <array>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "storage/aof/log_writer.h"
#include "support/temp_directory.h"
#include "support/watched_file_system.h"

namespace spillway {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

constexpr Lineage kLineage = 77;

// Whether the steps hold `wanted` in that order, with any others in between.
MATCHER_P(HasInOrder, wanted, "") {
  auto next = wanted.begin();
  for (const std::string& step : arg) {
    if (next != wanted.end() && step == *next) ++next;
  }
  if (next != wanted.end()) *result_listener << "which stops short of \"" << *next << '"';
  return next == wanted.end();
}

class AofDirectoryTest : public testing::Test {
 protected:
  using Steps = std::vector<std::string>;

  AofDirectoryTest() {
    aof_.create(kLineage);
    files_.watch([this](FileOperation operation, const std::string& path) {
      constexpr std::array kVerbs = {"open", "read",      "write", "sync",  "truncate",
                                     "sync", "rename to", "link",  "remove"};
      note(std::string(kVerbs.at(static_cast<std::size_t>(operation))) + " " +
           path.substr(path.rfind('/') + 1));
    });
  }

  void note(const std::string& step) {
    const std::lock_guard lock(mutex_);
    if (step == failing_step_) throw StorageError("cannot " + step);
    if (!step.starts_with("open") && !step.starts_with("read")) steps_.push_back(step);
  }
  Steps take_steps() {
    const std::lock_guard lock(mutex_);
    return std::exchange(steps_, {});
  }

  std::unique_ptr<LogWriter> start_writer(FsyncPolicy policy) {
    auto log =
        std::make_unique<LogWriter>(aof_, kLineage, 0, policy, clock_, [this] { note("release"); });
    take_steps();
    return log;
  }
  static ByteBuffer commands() {
    ByteBuffer bytes;
    bytes.append("*1\r\n$8\r\nFLUSHALL\r\n");
    return bytes;
  }

  std::string manifest_text() const { return read_file(aof_.path("appendonly.aof.manifest")); }
  std::vector<std::string> names() { return files_.list(aof_.path("")); }

  TempDirectory directory_;
  WatchedFileSystem files_;
  AofDirectory aof_{files_, directory_.path()};
  Clock clock_;
  std::mutex mutex_;
  Steps steps_;
  std::string failing_step_;
};

TEST_F(AofDirectoryTest, NewLogIsComplete) {
  EXPECT_EQ(manifest_text(),
            "file appendonly.aof.1.base.rdb seq 1 type b\n"
            "file appendonly.aof.1.incr.aof seq 1 type i\n");
  EXPECT_TRUE(aof_.complete());
}

TEST_F(AofDirectoryTest, WhatAnInterruptedFirstStartLeavesIsNotData) {
  files_.rename(aof_.path("appendonly.aof.manifest"), aof_.path("temp-manifest"));
  EXPECT_FALSE(aof_.has_files_with_data());
  write_file(aof_.path("appendonly.aof.1.incr.aof"), commands().view());
  EXPECT_TRUE(aof_.has_files_with_data());
}

TEST_F(AofDirectoryTest, UnderAlwaysACommitIsSyncedBeforeItIsReleased) {
  const auto log = start_writer(FsyncPolicy::kAlways);
  log->submit(1, commands());
  log->mark(/*rotate=*/false).get();
  EXPECT_THAT(take_steps(), HasInOrder(Steps{"write appendonly.aof.2.incr.aof",
                                             "sync appendonly.aof.2.incr.aof", "release"}));
  EXPECT_EQ(log->released(), 1);
}

TEST_F(AofDirectoryTest, UnderNoACommitIsWrittenBeforeItIsReleased) {
  const auto log = start_writer(FsyncPolicy::kNo);
  log->submit(1, commands());
  log->mark(/*rotate=*/false).get();
  EXPECT_THAT(take_steps(), ElementsAre("write appendonly.aof.2.incr.aof", "release"));
  log->sync();
  EXPECT_THAT(take_steps(), Contains("sync appendonly.aof.2.incr.aof"));
}

TEST_F(AofDirectoryTest, RotationMakesEachStepDurableBeforeTheNext) {
  const auto log = start_writer(FsyncPolicy::kNo);
  log->submit(1, commands());
  std::future<LogPosition> mark = log->mark(/*rotate=*/true);
  log->submit(2, commands());
  log->mark(/*rotate=*/false).get();
  EXPECT_THAT(take_steps(),
              HasInOrder(Steps{
                  "release", "sync appendonly.aof.2.incr.aof", "write appendonly.aof.2.incr.aof",
                  "truncate appendonly.aof.2.incr.aof", "sync appendonly.aof.2.incr.aof",
                  "write appendonly.aof.3.incr.aof", "sync appendonly.aof.3.incr.aof",
                  "write temp-manifest", "sync temp-manifest", "sync appendonlydir",
                  "rename to appendonly.aof.manifest", "sync appendonlydir",
                  "write appendonly.aof.3.incr.aof", "release"}));
  const LogPosition position = mark.get();
  EXPECT_EQ(position.file, 3);
  EXPECT_EQ(position.commit, 1);
}

TEST_F(AofDirectoryTest, OldFilesGoOnlyOnceTheNewBaseIsDurablyListed) {
  aof_.start_incr(kLineage, 0);
  write_file(aof_.draft_base_path(), "base");
  take_steps();
  aof_.publish_base(2);
  EXPECT_THAT(take_steps(),
              ElementsAre("rename to appendonly.aof.2.base.rdb", "write temp-manifest",
                          "sync temp-manifest", "sync appendonlydir",
                          "rename to appendonly.aof.manifest", "sync appendonlydir",
                          "remove appendonly.aof.1.base.rdb", "remove appendonly.aof.1.incr.aof"));
  EXPECT_EQ(manifest_text(),
            "file appendonly.aof.2.base.rdb seq 2 type b\n"
            "file appendonly.aof.2.incr.aof seq 2 type i\n");
}

TEST_F(AofDirectoryTest, BaseThatFailsToBePublishedLeavesTheOldLog) {
  aof_.start_incr(kLineage, 0);
  const std::string before = manifest_text();
  for (const char* step : {"rename to appendonly.aof.2.base.rdb", "write temp-manifest",
                           "sync temp-manifest", "sync appendonlydir"}) {
    write_file(aof_.draft_base_path(), "base");
    failing_step_ = step;
    EXPECT_THAT([&] { aof_.publish_base(2); }, ThrowsMessage<StorageError>(HasSubstr(step)));
    EXPECT_EQ(manifest_text(), before);
    EXPECT_EQ(aof_.manifest()->format(), before);
    EXPECT_THAT(names(),
                testing::IsSupersetOf({"appendonly.aof.1.base.rdb", "appendonly.aof.1.incr.aof"}));
  }
}

TEST_F(AofDirectoryTest, TrimmedLogNamesABaseThatDoesNotExist) {
  aof_.start_incr(kLineage, 0);
  aof_.trim(2);
  EXPECT_EQ(manifest_text(),
            "file appendonly-is-off.no-base seq 2 type b\n"
            "file appendonly.aof.2.incr.aof seq 2 type i\n");
  EXPECT_THAT(names(),
              UnorderedElementsAre("appendonly.aof.manifest", "appendonly.aof.2.incr.aof"));
  EXPECT_FALSE(aof_.complete());
}

TEST_F(AofDirectoryTest, LeftoversAreRemovedButNotAUsersFiles) {
  for (const char* name : {"appendonly.aof.2.incr.aof", "appendonly.aof.2.base.rdb",
                           "temp-base.rdb", "appendonly.aof.1.incr.aof.bak"}) {
    write_file(aof_.path(name), "");
  }
  aof_.remove_unlisted();
  EXPECT_THAT(names(),
              UnorderedElementsAre("appendonly.aof.manifest", "appendonly.aof.1.base.rdb",
                                   "appendonly.aof.1.incr.aof", "appendonly.aof.1.incr.aof.bak"));
}

TEST(ManifestTest, ReadsWhatRedisWrites) {
  const Manifest manifest = Manifest::parse(
      "file new.rdb seq 2 type b\n"
      "file old.rdb seq 1 type h\n"
      "file \"with blank.aof\" seq 3 type i startoffset 0 endoffset 9\n"
      "type i seq 7 file last.aof\n",
      "manifest");
  EXPECT_EQ(manifest.base, (ManifestFile{"new.rdb", 2}));
  EXPECT_THAT(manifest.incrs,
              ElementsAre(ManifestFile{"with blank.aof", 3}, ManifestFile{"last.aof", 7}));
  EXPECT_TRUE(manifest.lists("last.aof"));
  EXPECT_FALSE(manifest.lists("old.rdb"));
}

TEST(ManifestTest, ReadsWhatAnEditorSaved) {
  EXPECT_EQ(
      Manifest::parse("# note\r\nFILE a seq 1 type b\r\n\r\nfile b SEQ 1 type i", "m").format(),
      "file a seq 1 type b\nfile b seq 1 type i\n");
}

TEST(ManifestTest, NamesTheLineThatIsDamagedAndWhy) {
  const std::pair<std::string, std::string> cases[] = {
      {"file \"c seq 3 type i", "its quotes are unbalanced"},
      {"file c seq 3 type", "a key has no value"},
      {"file c type i", "it has no valid seq"},
      {"file c seq 0 type i", "it has no valid seq"},
      {"seq 3 type i", "it has no plain file name"},
      {"file ../c seq 3 type i", "it has no plain file name"},
      {R"(file "c\x00" seq 3 type i)", "it has no plain file name"},
      {std::string(20, '\0'), "it holds a zero byte"},
      {"file c seq 3 type b", "it names a second base file"},
      {"file c seq 2 type i", "the incr files are out of order"},
      {"file c seq 3 type x", "its type is not b, i or h"},
  };
  for (const auto& [line, fault] : cases) {
    const std::string text = "file a seq 1 type b\nfile b seq 2 type i\n" + line + "\n";
    EXPECT_THAT([&] { Manifest::parse(text, "the/path"); },
                ThrowsMessage<StorageError>(
                    testing::StartsWith("the/path is damaged at line 3: " + fault + ".")));
  }
}

}  // namespace
}  // namespace spillway
