#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spillway/clock.h"
#include "spillway/error.h"
#include "storage/aof/annotations.h"
#include "storage/aof/aof_layout.h"

namespace spillway {

// Its views last for one call.
struct AofCommand {
  // At least one.
  std::span<const std::string_view> words;
  // As RESP.
  std::string_view bytes;
  std::uint64_t offset = 0;
  // It is in one of Spillway's commits, whose checksum holds.
  bool checked = false;
};

// Is told what an AOF holds, in order. Each file starts in database 0.
class AofVisitor {
 public:
  virtual ~AofVisitor() = default;

  // `header` is set if Spillway began the file.
  virtual void begin_file(const AofFile& /*file*/, const std::optional<IncrHeader>& /*header*/) {}
  // The file starts with an RDB. Reads that, and returns the offset of its end.
  virtual std::uint64_t rdb(const AofFile& file) = 0;
  // When the commands that follow were written: a `#TS` line, or the time of one of Spillway's
  // commits, which may be empty. It never comes inside a transaction.
  virtual void time(UnixMillis /*time*/) {}
  // SELECT, MULTI and EXEC come too. A transaction comes whole or not at all.
  virtual void command(const AofCommand& command) = 0;
};

// A place from which on a file cannot be loaded. All before it is sound, and has been visited.
struct AofFault {
  std::string path;
  std::uint64_t offset = 0;
  std::string reason;
  // Nothing in a later file is lost by cutting this one at `offset`.
  bool in_last_file = false;

  std::string describe() const;
};

class AofDamage : public StorageError {
 public:
  explicit AofDamage(const AofFault& where) : StorageError(where.describe()), fault(where) {}

  AofFault fault;
};

struct AofEnd {
  // An unfinished command, transaction or commit at the end of the last file, which was left out.
  // A crash leaves one. The zeros that pad Spillway's file in use do not count.
  std::optional<AofFault> torn;
  // After the last commit read, if Spillway wrote all the commands and began all the incr files.
  std::optional<LogPosition> position;
};

// Reads any AOF, holding one command at a time, or one of Spillway's commits. It changes no file.
// Throws AofDamage for anything worse than a torn tail, and StorageError if it cannot read.
AofEnd read_aof(FileSystem& files, const AofLayout& layout, AofVisitor& visitor);

}  // namespace spillway
