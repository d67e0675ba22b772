#pragma once

#include "config/settings.h"
#include "keyspace/draft.h"
#include "storage/rdb/rdb_reader.h"

// The parts of `load_value`. Each reads the key's value from the reader into the draft.
namespace spillway::loader {

struct Loading {
  RdbReader& reader;
  const RdbRecord& key;
  Unit& unit;
  const Settings& settings;
  Draft& draft;

  // Redis keeps such a value as a listpack, however long its elements are.
  bool came_packed() const {
    return key.encoding.starts_with("listpack") || key.encoding == "ziplist";
  }
};

void load_hash(const Loading& loading);
void load_set(const Loading& loading);
void load_zset(const Loading& loading);
void load_stream(const Loading& loading);

}  // namespace spillway::loader
