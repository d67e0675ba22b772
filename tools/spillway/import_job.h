#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/import/import.h"
#include "tools/spillway/command.h"
#include "tools/spillway/progress.h"

// What the commands that build a data directory have in common.
namespace spillway::tool {

constexpr ByteCount kDefaultMemory{std::uint64_t{256} << 20};

struct ImportOptions {
  // --dir, --memory, --config and --databases.
  std::vector<Option> directory_options();
  Option replace_option();
  Option skip_unsupported_option();

  // The job reports to `progress`, which must outlive it.
  ImportJob job(Progress& progress) const;

  std::string dir;
  ByteCount memory = kDefaultMemory;
  std::string config_file;
  std::optional<std::uint64_t> databases;
  bool replace = false;
  bool skip_unsupported = false;
};

// For a job that reads Spillway's own log. Unless told how many databases there are, it allows any.
ImportJob own_log_job(ImportOptions options, Progress& progress);

Report report_of(const ImportReport& imported);

}  // namespace spillway::tool
