#include "engine/model.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "spillway/text.h"

namespace spillway {

Reply Model::apply(std::size_t database, const std::vector<std::string>& words) {
  const std::string& command = words[0];
  if (command == "FLUSHDB") {
    databases[database].clear();
    ++changes;
    return Reply::ok();
  }
  if (command == "SWAPDB") {
    databases[std::stoul(words[1])].swap(databases[std::stoul(words[2])]);
    ++changes;
    for (const std::string& index : {words[1], words[2]}) {
      for (auto& [name, value] : databases[std::stoul(index)]) value.born = changes;
    }
    return Reply::ok();
  }
  if (command == "MSET") {
    for (std::size_t i = 1; i < words.size(); i += 2) put(database, words[i], {words[i + 1]});
    return Reply::ok();
  }
  if (command == "DEL") {
    return Reply::integer(std::count_if(words.begin() + 1, words.end(),
                                        [&](const auto& name) { return erase(database, name); }));
  }
  if (command == "MGET") {
    Reply values = Reply::array({});
    for (std::size_t i = 1; i < words.size(); ++i) {
      values.elements.push_back(apply_to_string(database, {"GET", words[i]}));
    }
    return values;
  }
  if (command == "RENAME" || command == "COPY" || command == "MOVE") {
    return transfer(database, words);
  }
  return apply_to_string(database, words);
}

void Model::drop_overdue() {
  for (Keys& keys : databases) {
    std::erase_if(keys, [&](const auto& key) { return overdue(key.second); });
  }
}

bool Model::matches(const std::array<Keys, kDatabases>& found) const {
  for (std::size_t database = 0; database < kDatabases; ++database) {
    auto other = found[database].begin();
    for (const auto& key : databases[database]) {
      if (overdue(key.second)) continue;
      if (other == found[database].end() || *other++ != key) return false;
    }
    if (other != found[database].end()) return false;
  }
  return true;
}

Model::Value* Model::find(std::size_t database, const std::string& name) {
  const auto key = databases[database].find(name);
  if (key == databases[database].end()) return nullptr;
  if (!overdue(key->second)) return &key->second;
  databases[database].erase(key);
  return nullptr;
}

void Model::put(std::size_t database, const std::string& name, Value value) {
  const Value* old = find(database, name);
  ++changes;
  value.born = old != nullptr ? old->born : changes;
  databases[database][name] = std::move(value);
}

bool Model::erase(std::size_t database, const std::string& name) {
  if (find(database, name) == nullptr) return false;
  databases[database].erase(name);
  ++changes;
  return true;
}

Reply Model::apply_to_string(std::size_t database, const std::vector<std::string>& words) {
  const std::string& command = words[0];
  const std::string& name = words[1];
  const Value* old = find(database, name);
  Value value = old != nullptr ? *old : Value{};
  if (command == "GET") return old != nullptr ? Reply::bulk(old->bytes) : Reply::null();
  if (command == "PEXPIRETIME")
    return Reply::integer(old != nullptr ? old->due_ms.value_or(-1) : -2);

  Reply reply = Reply::integer(1);
  if (command == "SET") {
    const std::string option = words.size() > 3 ? words[3] : "";
    if (option == "NX" && old != nullptr) return Reply::null();
    if (option != "KEEPTTL") value.due_ms.reset();
    if (option == "PX") value.due_ms = now_ms + std::stoll(words[4]);
    value.bytes = words[2];
    reply = Reply::ok();
  } else if (command == "APPEND") {
    value.bytes += words[2];
    reply = Reply::integer(std::ssize(value.bytes));
  } else if (command == "INCR") {
    const std::optional<std::int64_t> number = old != nullptr ? parse_integer(old->bytes) : 0;
    if (!number) return Reply::error("ERR value is not an integer or out of range");
    reply = Reply::integer(*number + 1);
    value.bytes = reply.text;
  } else if (command == "PEXPIRE") {
    if (old == nullptr) return Reply::integer(0);
    value.due_ms = now_ms + std::stoll(words[2]);
    if (value == *old) return reply;
  } else if (command == "PERSIST") {
    if (!std::exchange(value.due_ms, std::nullopt)) return Reply::integer(0);
  } else {
    throw std::logic_error("the model lacks " + command);
  }
  put(database, name, std::move(value));
  return reply;
}

// RENAME from to, MOVE name database, or COPY from to DB database [REPLACE]. The source and the
// target differ.
Reply Model::transfer(std::size_t database, const std::vector<std::string>& words) {
  const bool renames = words[0] == "RENAME";
  const bool moves = words[0] == "MOVE";
  const Value* source = find(database, words[1]);
  if (source == nullptr) return renames ? Reply::error("ERR no such key") : Reply::integer(0);

  const std::size_t target_database = renames ? database : std::stoul(words[moves ? 2 : 4]);
  const std::string& target = words[moves ? 1 : 2];
  const bool replaces = renames || words.back() == "REPLACE";
  if (find(target_database, target) != nullptr && !replaces) return Reply::integer(0);
  put(target_database, target, *source);
  if (renames || moves) erase(database, words[1]);
  return renames ? Reply::ok() : Reply::integer(1);
}

}  // namespace spillway
