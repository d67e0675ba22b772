// Values that users can make of any bytes, and the commands that then meet them.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/directives.h"
#include "engine/check/tree_check.h"
#include "fuzz/bare_database.h"
#include "fuzz/targets.h"
#include "keyspace/key_body.h"
#include "rdb/dump.h"
#include "spillway/resp/request_parser.h"
#include "storage/rdb/payload.h"
#include "values/string/hll_dense.h"
#include "values/string/hll_sparse.h"

namespace spillway::fuzz {
namespace {

// What a restored value is put through, by ValueType.
constexpr std::array<std::string_view, kTypeCount> kExercises = {
    "GET k\n BITCOUNT k\n APPEND k a\n INCR k\n PFCOUNT k",
    "HGETALL k\n HSCAN k 0\n HSET k a 1\n HPEXPIRE k 9 FIELDS 1 a\n HRANDFIELD k -3\n HDEL k a b",
    "LRANGE k 0 -1\n LINSERT k BEFORE a b\n LREM k 0 1\n LPOP k 2\n RPUSH k a",
    "SMEMBERS k\n SSCAN k 0\n SADD k 1\n SPOP k 2\n SADD k a\n SUNIONSTORE j k k",
    "ZRANGE k 0 -1 WITHSCORES\n ZINCRBY k 1 a\n ZPOPMIN k\n ZRANK k a\n ZUNIONSTORE j 2 k k\n"
    "GEOSEARCH k FROMLONLAT 0 0 BYRADIUS 9999 km",
    "XINFO STREAM k FULL\n XINFO GROUPS k\n XREVRANGE k + -\n XADD k IDMP p t * a 1\n"
    "XINFO CONSUMERS k g\n XPENDING k g IDLE 1 - + 9\n XREADGROUP GROUP g c CLAIM 0 STREAMS k >\n"
    "XAUTOCLAIM k g d 0 0\n XTRIM k MAXLEN ~ 2\n XTRIM k MAXLEN 1 ACKED\n XGROUP DESTROY k g",
    "BF.INFO k\n BF.MADD k a b c\n BF.EXISTS k d\n BF.SCANDUMP k 0\n BF.SCANDUMP k 1",
    "CF.INFO k\n CF.INSERT k ITEMS a a a b\n CF.COUNT k a\n CF.DEL k a\n CF.SCANDUMP k 1",
    "CMS.INFO k\n CMS.INCRBY k a 1\n CMS.QUERY k a\n CMS.MERGE k 1 k",
    "TOPK.LIST k WITHCOUNT\n TOPK.ADD k a b\n TOPK.INCRBY k c 9\n TOPK.COUNT k a\n TOPK.LIST k",
};

BareDatabase& empty_database() {
  // Never destroyed, since RocksDB's own static objects may go first.
  static auto* const database = new BareDatabase();
  database->clear();
  return *database;
}

// Passes over all but the commands on keys, so that nothing reaches a file or the network.
void run_lines(BareDatabase& database, std::string_view lines) {
  for (const std::string_view line : split_lines(lines)) {
    const auto split = split_words(line);
    if (!split || split->empty()) continue;
    const std::vector<std::string_view> words(split->begin(), split->end());
    const CommandSpec* const spec = find_command(Arguments(words));
    if (spec != nullptr && spec->has(Flag::kWrite | Flag::kReadOnly) &&
        !spec->key_specs().empty() && !has_any(spec->acl, Acl::kScripting) &&
        spec->name != "migrate") {
      database.run(words);
    }
  }
}

// Checks its tree too. Nothing if it is missing or long.
std::optional<std::string> dump(BareDatabase& database, std::string_view name) {
  Unit unit(*database.databases, nullptr, BareDatabase::kNow);
  const Key key = unit.find(0, name, Lookup::kPeek);
  if (!key.exists()) return std::nullopt;
  // The check reads pages from the store, which has none.
  if (!key.head().pages && (key.type() != ValueType::kString || key.chunked())) {
    check_tree(database.store, Snapshot(database.store), key.head());
  }
  KeyBody body(key, key.type());
  return rdb::dump_value(body, {}, 256 * kKiB);
}

std::map<std::string, std::string> dump_all(BareDatabase& database) {
  std::vector<std::string> names;
  Unit(*database.databases, nullptr, BareDatabase::kNow)
      .visit_keys(0, [&](std::string_view name, ValueType /*type*/) { names.emplace_back(name); });
  std::map<std::string, std::string> payloads;
  for (const std::string& name : names) payloads[name] = dump(database, name).value_or("");
  return payloads;
}

void replay_log(BareDatabase& database) {
  const std::string log(database.log.bytes());
  database.clear();
  resp::Words words;
  for (std::string_view rest = log; !rest.empty(); words.clear()) {
    rest.remove_prefix(resp::RequestParser().parse(rest, words));
    if (words.views.front() == "MULTI" || words.views.front() == "EXEC") continue;
    require(!database.replay(words.views).starts_with('-'), "the log replays", words.views.front());
  }
}

// Without what may differ: the order of members, and how a stream is cut into nodes.
std::string essence(BareDatabase& database, std::string_view name) {
  std::string payload = dump(database, name).value_or("");
  if (database.replay({"TYPE", name}) == "+stream\r\n") {
    return database.replay({"XRANGE", name, "-", "+"}) + database.replay({"XINFO", "GROUPS", name});
  }
  payload.resize(payload.size() - std::min(payload.size(), sizeof(std::uint64_t)));
  std::ranges::sort(payload);
  return payload;
}

// The data must come back from the log, and from a base file.
void require_recoverable(BareDatabase& database) {
  const std::map<std::string, std::string> payloads = dump_all(database);
  std::map<std::string, std::string> expected;
  for (const auto& [name, payload] : payloads) expected[name] = essence(database, name);
  replay_log(database);
  require(dump_all(database).size() == payloads.size(), "the same keys replay");
  for (const auto& [name, payload] : payloads) {
    if (payload.empty()) continue;
    require(essence(database, name) == expected[name], "a value replays", name);
    require(database.replay({"RESTORE", name, "0", payload, "REPLACE"}) == "+OK\r\n",
            "what is dumped can be restored", payload);
    require(essence(database, name) == expected[name], "it is the same", name);
  }
}

// The first byte chooses among any string, dense registers, and sparse runs that add up.
std::string as_hyperloglog(std::string_view input) {
  std::string value("HYLL\0\0\0\0\0\0\0\0\0\0\0\x80", 16);
  const char kind = input.front();
  input.remove_prefix(1);
  if (kind == 'd' && !input.empty()) {
    const std::size_t size = value.size() + hll::dense::kBytes;
    while (value.size() < size) value += input;
    return value.substr(0, size);
  }
  if (kind != 's') return std::string(input);
  value[4] = 1;
  std::size_t registers = 0;
  for (std::size_t offset = 0; offset < input.size();) {
    const hll::sparse::Run run = hll::sparse::run_at(input, offset);
    registers += run.length;
    offset += run.bytes;
  }
  value += input;
  if (registers >= hll::kRegisterCount) return value;
  const std::size_t last_run = 0x4000 + hll::kRegisterCount - registers - 1;
  return value + static_cast<char>(last_run >> 8) + static_cast<char>(last_run);
}

}  // namespace

void restore_target(std::string_view input) {
  if (input.empty()) return;
  std::string payload = std::string(input.substr(1)) + input.front() + '\0';
  append_little_endian(payload, rdb::extend_checksum(0, payload));
  BareDatabase& database = empty_database();
  if (database.run({"RESTORE", "k", "0", payload}).starts_with('-')) return;
  dump(database, "k");
  const ValueType type =
      Unit(*database.databases, nullptr, BareDatabase::kNow).find(0, "k", Lookup::kPeek).type();
  database.run({"COPY", "k", "untouched"});
  run_lines(database, kExercises[static_cast<std::size_t>(type)]);
  require_recoverable(database);
}

void hyperloglog_target(std::string_view input) {
  if (input.empty()) return;
  const std::string value = as_hyperloglog(input);
  BareDatabase& database = empty_database();
  database.run({"MSET", "given", value, "dense", value});
  bool sound = !database.run({"PFDEBUG", "TODENSE", "dense"}).starts_with('-');
  database.run({"PFDEBUG", "DECODE", "given"});
  for (const std::string_view key : {"given", "dense"}) {
    database.run({"PFCOUNT", key});
    // A sparse value whose last code is cut short can be counted, as in Redis, but not added to.
    const std::string added =
        database.run({"PFADD", key, input, input.substr(1), input.substr(input.size() / 2)});
    sound = sound && !added.starts_with('-');
  }
  const bool merged = database.run({"PFMERGE", "merged", "given"}) == "+OK\r\n";
  if (!sound) return;
  require(merged, "adding keeps the registers sound");
  database.run({"PFDEBUG", "TODENSE", "merged"});
  const auto registers = [&](std::string_view key) {
    return database.run({"GETRANGE", key, "16", "-1"});
  };
  require(registers("merged") == registers("dense"), "both forms take the same additions");
}

void commands_target(std::string_view input) {
  BareDatabase& database = empty_database();
  run_lines(database, input);
  require_recoverable(database);
}

void harvest_commands(std::string_view input) {
  BareDatabase& database = empty_database();
  run_lines(database, input);
  for (const auto& [name, bytes] : dump_all(database)) {
    if (const auto payload = rdb::open_payload(bytes))
      save_seed(payload->version, payload->records);
  }
}

}  // namespace spillway::fuzz
