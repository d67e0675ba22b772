#pragma once

#include "config/settings.h"
#include "keyspace/draft.h"
#include "storage/rdb/rdb_reader.h"

namespace spillway::loader {

// Whether a key's type is one of ours.
bool can_hold(const RdbRecord& key);

// Reads the value of `key`, the reader's last record, into `draft`, which is of its type and empty.
// It gets the encoding that Redis would give it, and takes bounded memory. Fields that have expired
// are kept, for the keyspace to delete. Returns false for a collection without elements.
//
// The input is not trusted: whatever no command could have made throws RdbError.
bool load_value(RdbReader& reader, const RdbRecord& key, Unit& unit, const Settings& settings,
                Draft& draft);

}  // namespace spillway::loader
