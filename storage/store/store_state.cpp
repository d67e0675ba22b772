#include "storage/store/store_state.h"

#include <fmt/core.h>
#include <fmt/ostream.h>

#include <iomanip>
#include <sstream>

namespace spillway {

std::string StoreState::format() const {
  std::string text = fmt::format(
      "format {}\nlineage {}\nposition-seed {}\nlog {} {} {}\nnext-keyspace {}\n"
      "next-object {}\n",
      kFormatVersion, lineage, position_seed, log_position.file, log_position.offset,
      log_position.commit, next_keyspace, next_object);
  for (const StoredDatabase& database : databases) {
    text += fmt::format("database {} {} {} {}\n", database.index, database.keyspace,
                        database.counts.keys, database.counts.expiring);
  }
  for (const KeyspaceId keyspace : staged) text += fmt::format("staged {}\n", keyspace);
  for (const std::string& source : *libraries) {
    text += fmt::format("library {}\n", fmt::streamed(std::quoted(source)));
  }
  if (!replication.id.empty()) {
    text += fmt::format("replication {} {} {}\n", replication.id, replication.offset,
                        replication.database);
  }
  return text;
}

StoreState StoreState::parse(std::string_view text, std::string_view path) {
  StoreState state;
  std::vector<std::string> libraries;
  std::istringstream input{std::string(text)};
  for (std::string field; input >> field;) {
    if (field == "format") {
      std::uint64_t version = 0;
      input >> version;
      check_format_version(version, path);
    } else if (field == "lineage") {
      input >> state.lineage;
    } else if (field == "position-seed") {
      input >> state.position_seed;
    } else if (field == "log") {
      input >> state.log_position.file >> state.log_position.offset >> state.log_position.commit;
    } else if (field == "next-keyspace") {
      input >> state.next_keyspace;
    } else if (field == "next-object") {
      input >> state.next_object;
    } else if (field == "database") {
      StoredDatabase& database = state.databases.emplace_back();
      input >> database.index >> database.keyspace >> database.counts.keys >>
          database.counts.expiring;
    } else if (field == "staged") {
      input >> state.staged.emplace_back();
    } else if (field == "library") {
      input >> std::quoted(libraries.emplace_back());
    } else if (field == "replication") {
      input >> state.replication.id >> state.replication.offset >> state.replication.database;
    } else {
      input.setstate(std::ios::failbit);
    }
    if (input.fail()) throw StorageError(fmt::format("the state of {} is malformed", path));
  }
  state.libraries = std::make_shared<const std::vector<std::string>>(std::move(libraries));
  return state;
}

}  // namespace spillway
