#pragma once

#include <cstdint>
#include <functional>

#include "engine/check/check_report.h"
#include "storage/backup/still_directory.h"

namespace spillway {

// Reads the whole store and log, in bounded memory. `progress` is called often, with estimates.
CheckReport check_directory(
    StillDirectory& directory,
    const std::function<void(std::uint64_t bytes_done, std::uint64_t bytes_total)>& progress);

}  // namespace spillway
