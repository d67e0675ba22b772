#include "durability/state.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <stdexcept>

namespace spillway {
namespace {

using Words = std::vector<std::string>;

constexpr std::int64_t kNever = INT64_MAX;

Reply ask(SimulatedServer& server, const Words& words) {
  Reply reply = server.run_words(words);
  if (reply.is_error()) throw std::runtime_error(words[0] + " fails with " + reply.text);
  return reply;
}

std::uint64_t hash_of(const Reply& reply, std::uint64_t seed) {
  constexpr std::uint64_t kOddNumber = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (seed ^ seed >> 32 ^ std::hash<std::string>()(reply.text)) * kOddNumber;
  for (const Reply& element : reply.elements) hash = hash_of(element, hash);
  return hash ^ hash >> 32;
}

std::int64_t due_time(const Reply& reply) { return reply.number() < 0 ? kNever : reply.number(); }

// For the types that expire as a whole.
Reply read_value(SimulatedServer& server, const std::string& type, const std::string& name) {
  if (type == "string") return ask(server, {"GET", name});
  if (type == "list") return ask(server, {"LRANGE", name, "0", "-1"});
  if (type == "zset") return ask(server, {"ZRANGE", name, "0", "-1", "WITHSCORES"});
  if (type == "set") {
    Reply members = ask(server, {"SMEMBERS", name});
    std::ranges::sort(members.elements, {}, &Reply::text);
    return members;
  }
  if (type != "stream") return ask(server, {"DUMP", name});
  Reply stream = Reply::array(
      {ask(server, {"XRANGE", name, "-", "+"}), ask(server, {"XINFO", "GROUPS", name})});
  if (!stream.elements[1].elements.empty()) {
    stream.elements.push_back(ask(server, {"XPENDING", name, "group"}));
  }
  return stream;
}

}  // namespace

void State::read_everything(SimulatedServer& server) {
  values_.clear();
  for (std::size_t database = 0; database < kDatabases; ++database) {
    ask(server, {"SELECT", std::to_string(database)});
    for (const std::string& name : ask(server, {"KEYS", "*"}).texts()) {
      read_key(server, database, name);
    }
  }
  read_functions(server);
}

void State::read_key(SimulatedServer& server, std::size_t database, const std::string& name) {
  values_.erase(label(database, name));
  ask(server, {"SELECT", std::to_string(database)});
  const Reply type = ask(server, {"TYPE", name});
  if (type.text == "none") return;
  const Reply expiry = ask(server, {"PEXPIRETIME", name});
  const std::uint64_t seed = hash_of(expiry, hash_of(type, 0));
  Value& value = values_[label(database, name)];
  if (type.text != "hash") {
    value[due_time(expiry)] = hash_of(read_value(server, type.text, name), seed);
    return;
  }

  const std::vector<Reply> pairs = ask(server, {"HGETALL", name}).elements;
  Words question = {"HPEXPIRETIME", name, "FIELDS", std::to_string(pairs.size() / 2)};
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    question.push_back(pairs[index].text);
  }
  std::size_t index = 0;
  for (const Reply& field_expiry : ask(server, question).elements) {
    value[std::min(due_time(expiry), due_time(field_expiry))] +=
        hash_of(field_expiry, hash_of(pairs[index + 1], hash_of(pairs[index], seed)));
    index += 2;
  }
}

void State::read_functions(SimulatedServer& server) {
  values_["functions"] = {{kNever, hash_of(ask(server, {"FUNCTION", "LIST", "WITHCODE"}), 0)}};
}

std::string State::label(std::size_t database, const std::string& name) {
  return fmt::format("{}/{}", database, name);
}

std::vector<std::string> State::differences(const State& later) const {
  std::set<std::string> labels;
  for (const State* state : {this, &later}) {
    for (const auto& [key, value] : state->values_) {
      if (digest(key, later.now_ms) != later.digest(key, later.now_ms)) labels.insert(key);
    }
  }
  return {labels.begin(), labels.end()};
}

std::uint64_t State::digest(const std::string& label, std::int64_t unix_ms) const {
  const auto found = values_.find(label);
  if (found == values_.end()) return 0;
  std::uint64_t sum = 0;
  for (const auto& [due_ms, hash] : found->second) sum += due_ms >= unix_ms ? hash : 0;
  return sum;
}

}  // namespace spillway
