#pragma once

#include "engine/data_directory.h"
#include "engine/import/import.h"

namespace spillway::tool {

// Brings a store up to the end of its log, as a starting server does, and returns its state then.
// Of the job it uses the files, the clock and the settings. Throws StorageError.
StoreState recover_store(DataDirectory& directory, const ImportJob& job);

}  // namespace spillway::tool
