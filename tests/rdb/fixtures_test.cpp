// Files that real servers wrote, judged by the servers that load them.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <set>
#include <stdexcept>

#include "engine/data_directory.h"
#include "rdb/contents.h"
#include "rdb/snapshot_writer.h"
#include "storage/rdb/rdb_reader.h"
#include "support/server_process.h"

namespace spillway {
namespace {

class FixturesTest : public testing::Test {
 protected:
  void SetUp() override {
    const char* const shared = std::getenv("SPILLWAY_SHARED");
    if (shared == nullptr || !peer_server("redis")) {
      GTEST_SKIP() << "SPILLWAY_SHARED or SPILLWAY_PEERS is not set";
    }
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(std::string(shared) + "/fixtures")) {
      if (file.path().extension() == ".rdb" && !file.path().string().ends_with(".base.rdb")) {
        paths_.insert(file.path());
      }
    }
  }

  // Throws, with the peer's log, if it does not start.
  static Contents load_in(const char* peer, const std::string& rdb, Encodings encodings) {
    const TempDirectory directory;
    write_file(directory / "dump.rdb", rdb);
    const ServerProcess server(redis_command(directory.path(), "", *peer_server(peer)));
    SocketClient client(server.port());
    return read_contents(client, encodings);
  }

  static std::string export_from(const TempDirectory& directory, RdbTarget target) {
    DataDirectory data(posix_file_system(), directory.path(), kMiB);
    const Snapshot snapshot(data.store());
    const std::atomic<bool> cancelled = false;
    std::string rdb;
    rdb::write_snapshot(
        [&](std::string_view bytes) { rdb += bytes; }, data.store(), snapshot, data.opening_state(),
        cancelled, {.style = {.target = target, .compresses = true, .keeps_active_times = true}});
    return rdb;
  }

  // Returns the number of files that the peer loads.
  std::size_t compare_with(const char* peer, RdbTarget target, Encodings encodings) {
    std::size_t compared = 0;
    for (const std::string& path : paths_) {
      SCOPED_TRACE(path);
      if (path.ends_with("/array.rdb") || path.ends_with("/vectorset.rdb")) continue;
      const std::string rdb = read_file(path);
      // Both peers load it, and die of reading it.
      if (path.ends_with("7.2/listpack-boundary.rdb")) continue;
      Contents expected;
      try {
        expected = load_in(peer, rdb, encodings);
      } catch (const std::runtime_error&) {
        continue;
      }
      ++compared;
      const TempDirectory directory;
      write_file(directory / "dump.rdb", rdb);
      ServerProcess ours(spillway_command(directory.path()));
      SocketClient client(ours.port());
      Contents actual = read_contents(client, encodings);
      if (path.ends_with("/stream_listpacks_1.rdb")) {
        // Valkey repeats the file's wrong length for this stream.
        EXPECT_EQ(client.run("XLEN trim"), Reply::integer(118));
        actual.erase("0 \"trim\"");
        expected.erase("0 \"trim\"");
      }
      expect_same(actual, expected);
      const Contents held = read_contents(client);
      ours.stop();
      expect_same(load_in(peer, export_from(directory, target), Encodings::kIgnored), held);
    }
    return compared;
  }

  std::set<std::string> paths_;
};

TEST_F(FixturesTest, WhatRedisLoadsIsTheSameHereAndBackThere) {
  EXPECT_GE(compare_with("redis", RdbTarget::kRedis, Encodings::kCompared), 60U);
}

TEST_F(FixturesTest, WhatValkeyLoadsIsTheSameHereAndBackThere) {
  EXPECT_GE(compare_with("valkey", RdbTarget::kValkey, Encodings::kIgnored), 50U);
}

TEST_F(FixturesTest, EveryFileOfAKnownVersionIsReadToItsEnd) {
  for (const std::string& path : paths_) {
    if (path.ends_with("/future_v19.rdb")) continue;
    const std::unique_ptr<File> file = posix_file_system().open(path, OpenMode::kRead);
    RdbReader reader(*file, path);
    while (reader.next() != nullptr) {
    }
    EXPECT_LE(reader.size() - reader.offset(), 40U) << path;
  }
}

}  // namespace
}  // namespace spillway
