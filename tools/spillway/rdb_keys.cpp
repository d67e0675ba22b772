#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "tools/spillway/commands.h"
#include "tools/spillway/escaping.h"
#include "tools/spillway/json_writer.h"
#include "tools/spillway/key_filter.h"
#include "tools/spillway/output.h"
#include "tools/spillway/rdb_file.h"

// The two listings of keys with their sizes: all of them, and the biggest.
namespace spillway::tool {
namespace {

struct Options {
  std::string path;
  KeyFilter filter;
  bool json = false;
  std::uint64_t count = 20;
  std::string by = "bytes";
};

struct Size {
  // In the file, with the name.
  std::uint64_t bytes = 0;
  // A string has one. Those of an opaque value are unknown.
  std::optional<std::uint64_t> elements;
};

Size measure(RdbReader& reader, const RdbRecord& key) {
  struct Counter final : rdb::ValueVisitor {
    void element(std::string_view) override { ++count; }
    void field(std::string_view, std::string_view, Expiry) override { ++count; }
    void scored_member(std::string_view, double) override { ++count; }
    void stream_summary(const rdb::StreamSummary& summary) override { count = summary.length; }

    std::uint64_t count = 0;
  } counter;
  if (key.type == ValueType::kString) {
    counter.count = 1;
    reader.skip_value();
  } else {
    reader.read_value(counter);
  }
  return {reader.offset() - key.offset,
          is_opaque(key) ? std::nullopt : std::optional(counter.count)};
}

void append_json_line(std::string& out, const RdbRecord& key, const Size& size) {
  JsonWriter json(out);
  json.open_object();
  json.name("db").number(key.database).name("key").bytes(key.name);
  json.name("type").bytes(key.type_name).name("encoding").bytes(key.encoding);
  json.name("bytes").number(size.bytes).name("elements").number(size.elements);
  json.name("expires_at_ms").time(key.expiry).end_line();
}

void append_text_line(std::string& out, const RdbRecord& key, const Size& size) {
  fmt::format_to(std::back_inserter(out), "{}\t{}\t{}\t{}\t{}\t", key.database, key.type_name,
                 size.bytes, size.elements ? std::to_string(*size.elements) : "-",
                 key.expiry ? format_time(*key.expiry) : "-");
  append_printable(out, key.name);
  out += '\n';
}

void list_keys(const Options& options) {
  Progress progress("Reading", /*streams=*/true);
  RdbFile file(options.path, progress);
  Output out;
  const auto append_line = options.json ? append_json_line : append_text_line;
  while (const RdbRecord* record = file.next()) {
    if (!options.filter.takes(*record)) continue;
    append_line(out.text, *record, measure(file.reader(), *record));
    out.drain();
  }
  out.flush();
}

Report find_biggest(const Options& options) {
  struct Entry {
    std::uint64_t weight = 0;
    std::uint64_t offset = 0;
    std::vector<Cell> row;
  };
  const auto ranks_before = [](const Entry& a, const Entry& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.offset < b.offset;
  };
  const bool by_bytes = options.by == "bytes";
  Progress progress("Reading");
  RdbFile file(options.path, progress);
  // Its front ranks last.
  std::vector<Entry> heap;
  std::uint64_t keys = 0;
  while (const RdbRecord* key = file.next()) {
    if (!options.filter.takes(*key)) continue;
    ++keys;
    const Size size = measure(file.reader(), *key);
    const std::uint64_t weight = by_bytes ? size.bytes : size.elements.value_or(0);
    if (heap.size() == options.count) {
      if (heap.empty() || weight <= heap.front().weight) continue;
      std::ranges::pop_heap(heap, ranks_before);
      heap.pop_back();
    }
    heap.push_back({weight,
                    key->offset,
                    {key->database, std::string(key->name), std::string(key->type_name),
                     cell_of(size.elements), ByteCount{size.bytes}}});
    std::ranges::push_heap(heap, ranks_before);
  }
  std::ranges::sort(heap, ranks_before);
  Table table{.columns = {"db", "key", "type", "elements", "bytes"}, .bars = options.by};
  for (Entry& entry : heap) table.rows.push_back(std::move(entry.row));
  return Report().add("keys", keys).add_table("biggest", std::move(table));
}

}  // namespace

Command rdb_keys_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "keys",
          .summary = "Lists each key: database, type, bytes, elements, expiry and name",
          .examples = {"spillway rdb keys dump.rdb --pattern 'user:*' | cut -f 6",
                       "spillway rdb keys dump.rdb --db 0 --type hash --json"},
          .options = options->filter.options_after(
              {rdb_file_option(options->path),
               {.name = "--json", .help = "Print JSON Lines", .target = &options->json}}),
          .write = [options] { list_keys(*options); }};
}

Command rdb_top_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "top",
          .summary = "Lists the biggest keys",
          .examples = {"spillway rdb top dump.rdb",
                       "spillway rdb top dump.rdb -n 5 --by elements --type zset"},
          .options = options->filter.options_after(
              {rdb_file_option(options->path),
               {.name = "-n,--count", .help = "Keys to list", .target = &options->count},
               {.name = "--by",
                .help = "What to rank them by",
                .target = &options->by,
                .choices = {"bytes", "elements"}}}),
          .report = [options] { return find_biggest(*options); }};
}

}  // namespace spillway::tool
