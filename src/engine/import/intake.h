#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/import/import.h"
#include "engine/import/store_builder.h"
#include "engine/log_runner.h"
#include "storage/rdb/rdb_reader.h"

namespace spillway {

// Reads the source of an import into a store, and adds to the report. Failures throw StorageError.
class Intake final : AofVisitor {
 public:
  Intake(const ImportJob& job, StoreBuilder& builder, ImportReport& report);

  // An RDB file that stands alone, whose overdue keys are left out.
  void read_dump(RdbReader& reader, const std::string& path);
  // Returns where the log ends, if all of it is Spillway's.
  std::optional<LogPosition> read_log(const AofLayout& log);

 private:
  void begin_file(const AofFile& file, const std::optional<IncrHeader>& header) override;
  std::uint64_t rdb(const AofFile& file) override;
  void time(UnixMillis time) override;
  void command(const AofCommand& command) override;

  void load(RdbReader& reader, Expiry drop_expired_before);
  void run_gathered();
  void run(std::string_view commands);
  void judge(const LogRunner::Failure& failure);
  void reach(std::uint64_t offset);

  const ImportJob& job_;
  StoreBuilder& builder_;
  ImportReport& report_;
  LogRunner runner_;
  std::string path_;
  std::uint64_t bytes_total_ = 0;
  // In the files before this one, and with it.
  std::uint64_t bytes_before_ = 0;
  std::uint64_t bytes_begun_ = 0;
  // Commands are run many at a time, so that their cold keys can be read side by side.
  ByteBuffer gathered_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace spillway
