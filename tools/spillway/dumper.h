#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "storage/rdb/rdb_reader.h"
#include "tools/spillway/key_filter.h"
#include "tools/spillway/output.h"
#include "tools/spillway/rdb_file.h"

namespace spillway::tool {

// Writes the contents of an RDB in one format, as they come. An opaque value comes as a string,
// which is its DUMP payload.
class Dumper : public rdb::ValueVisitor {
 public:
  virtual void library(std::string_view source) = 0;
  // Returns who is to be told the value. The record lasts until `end_key`.
  virtual rdb::ValueVisitor& begin_key(const RdbRecord& key) = 0;
  virtual void end_key() = 0;
};

std::unique_ptr<Dumper> make_json_dumper(Output& out);
std::unique_ptr<Dumper> make_csv_dumper(Output& out);
// It looks ahead in the file at `path`.
std::unique_ptr<Dumper> make_resp_dumper(Output& out, const std::string& path);

// Libraries come only if the filter takes all.
void dump_rdb(RdbFile& file, const KeyFilter& filter, Dumper& dumper);

// Throws if standard output is a terminal, which raw bytes could upset.
void refuse_resp_on_terminal();

inline std::string id_text(rdb::StreamId id) { return fmt::format("{}-{}", id.ms, id.sequence); }

}  // namespace spillway::tool
