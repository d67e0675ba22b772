#pragma once

#include <cstdint>
#include <string_view>

#include "storage/rdb/rdb_writer.h"
#include "values/body.h"

// The RedisBloom types, as that module saves them.
namespace spillway::rdb {

// Of its layouts.
constexpr unsigned kFilterVersion = 4;
constexpr unsigned kSketchVersion = 0;

// A place in a Top-K's heap, which RedisBloom saves as it is in memory.
struct SavedLeader {
  std::uint32_t fingerprint = 0;
  std::uint32_t item_bytes = 0;
  std::uint64_t item_address = 0;
  std::uint32_t count = 0;
  // RedisBloom ignores it. In the first place it holds our count of additions.
  std::uint32_t padding = 0;
};

void write_bloom_filter(RdbWriter& out, std::string_view name, Body& body);
void write_cuckoo_filter(RdbWriter& out, std::string_view name, Body& body);
void write_count_min_sketch(RdbWriter& out, std::string_view name, Body& body);
void write_top_k(RdbWriter& out, std::string_view name, Body& body);

}  // namespace spillway::rdb
