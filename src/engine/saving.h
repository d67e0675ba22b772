#pragma once

// The saves that hold up the executor until they have ended.
namespace spillway {

struct Components;

// Gives up the save under way, and writes all the data to `dbfilename`. Throws StorageError.
void save_now(Components& parts);

// Saves, and replaces all the data with what it reads back. If that throws StorageError, the data
// is as it was.
void save_and_reload(Components& parts);

}  // namespace spillway
