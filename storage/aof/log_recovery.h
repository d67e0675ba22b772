#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/aof/aof_directory.h"
#include "storage/format.h"

namespace spillway {

enum class LogAuthor : std::uint8_t {
  kNobody,
  kSpillway,
  kRedis,
  // Redis has added commands to Spillway's last file.
  kBoth,
};

// Judged by the last incr file, and quickly unless Redis has added to that.
LogAuthor author_of_log(const AofDirectory& directory);

// The lineage of the log, or nothing if there is no log. Throws StorageError if Spillway did not
// write it, or a newer Spillway did.
std::optional<Lineage> identify_log(const AofDirectory& directory);

// For the last incr file after a crash. Its tail may be only in the page cache, and no store must
// get ahead of it.
void make_tail_durable(FileSystem& files, const std::string& path);

// Hands each commit after `from` to `apply`, with the position after it, which is durable by then.
// Cuts a torn tail, and returns where the log ends. Anything worse than a torn tail throws a
// StorageError that names the file and offset, and leaves the files as they are.
LogPosition recover_log(
    const AofDirectory& directory, Lineage lineage, LogPosition from,
    absl::FunctionRef<void(std::string_view commands, const LogPosition& after)> apply);

}  // namespace spillway
