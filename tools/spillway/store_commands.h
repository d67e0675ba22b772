#pragma once

#include "tools/spillway/command.h"
#include "tools/spillway/import_job.h"

namespace spillway::tool {

Command store_group();

// For a job that reads Spillway's own log. Unless told how many databases there are, it allows any.
ImportJob own_log_job(ImportOptions options, Progress& progress);

}  // namespace spillway::tool
