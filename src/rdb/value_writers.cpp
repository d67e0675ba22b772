#include "rdb/value_writers.h"

#include <array>
#include <cstddef>

#include "rdb/filter_writer.h"

namespace spillway::rdb {
namespace {

using Writer = void (*)(RdbWriter& out, std::string_view name, Body& body);

// By ValueType. Those of modules' types come last, and use ModuleWriter.
constexpr std::array<Writer, kTypeCount> kWriters = {
    write_string,       write_hash,          write_list,
    write_set,          write_zset,          write_stream,
    write_bloom_filter, write_cuckoo_filter, write_count_min_sketch,
    write_top_k,
};

}  // namespace

void write_value(RdbWriter& out, std::string_view name, Body& body) {
  kWriters[static_cast<std::size_t>(body.head().type)](out, name, body);
}

unsigned oldest_version(const RdbStyle& style, std::string_view name, Body& body) {
  if (body.head().type == ValueType::kHash) return oldest_hash_version(style, body);
  if (body.head().type == ValueType::kStream) return oldest_stream_version(style, name, body);
  return kCommonVersion;
}

}  // namespace spillway::rdb
