#include "rdb/contents.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "spillway/text.h"

namespace spillway {
namespace {

void add_all(const Reply& reply, Description& out) {
  out.push_back(reply.text);
  for (const Reply& element : reply.elements) add_all(element, out);
}

// Of XINFO STREAM FULL, what every version since 7.0 has.
void add_stream_fields(const Reply& fields, Description& out) {
  static const std::set<std::string> kShared = {
      "length", "last-generated-id", "max-deleted-entry-id", "entries-added", "entries",
      "name",   "last-delivered-id", "entries-read",         "pending",       "seen-time"};
  for (std::size_t index = 0; index < fields.elements.size(); index += 2) {
    const std::string& name = fields.elements[index].text;
    const Reply& value = fields.elements[index + 1];
    if (kShared.contains(name)) {
      out.push_back(name);
      add_all(value, out);
    } else if (name == "groups" || name == "consumers") {
      for (const Reply& member : value.elements) add_stream_fields(member, out);
    }
  }
}

Description describe_hash(SocketClient& client, const std::string& key) {
  const std::vector<std::string> pairs = client.run_words({"HGETALL", key}).texts();
  std::vector<std::string> query = {"HPEXPIRETIME", key, "FIELDS",
                                    std::to_string(pairs.size() / 2)};
  for (std::size_t index = 0; index < pairs.size(); index += 2) query.push_back(pairs[index]);
  // Redis 7.0 lacks the command.
  std::vector<std::string> times = client.run_words(query).texts();
  times.resize(pairs.size() / 2, "-1");
  Description fields;
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    fields.push_back(quote(pairs[index]) + quote(pairs[index + 1]) + times[index / 2]);
  }
  std::ranges::sort(fields);
  return fields;
}

Description describe_value(SocketClient& client, const std::string& key, const std::string& type) {
  if (type == "hash") return describe_hash(client, key);
  if (type == "list") return client.run_words({"LRANGE", key, "0", "-1"}).texts();
  Description parts;
  if (type == "set") {
    parts = client.run_words({"SMEMBERS", key}).texts();
    std::ranges::sort(parts);
  } else if (type == "zset") {
    parts = client.run_words({"ZRANGE", key, "0", "-1", "WITHSCORES"}).texts();
    for (std::size_t index = 1; index < parts.size(); index += 2) {
      // The sum turns -0 into 0.
      parts[index] = fmt::format("{}", std::strtod(parts[index].c_str(), nullptr) + 0.0);
    }
  } else if (type == "stream") {
    add_stream_fields(client.run_words({"XINFO", "STREAM", key, "FULL", "COUNT", "0"}), parts);
  } else {
    parts = {client.run_words({"GET", key}).text};
  }
  return parts;
}

}  // namespace

Description describe_key(SocketClient& client, const std::string& key, Encodings encodings) {
  const std::string type = client.run_words({"TYPE", key}).text;
  Description parts = describe_value(client, key, type);
  parts.push_back(type);
  parts.push_back(client.run_words({"PEXPIRETIME", key}).text);
  // A short list stays a quicklist in Redis if the file has it in several nodes.
  if (encodings == Encodings::kCompared && type != "string" && type != "list") {
    parts.push_back(client.run_words({"OBJECT", "ENCODING", key}).text);
  }
  return parts;
}

Contents read_contents(SocketClient& client, Encodings encodings) {
  Contents contents;
  for (int database = 15; database >= 0; --database) {
    client.run_words({"SELECT", std::to_string(database)});
    for (const std::string& key : client.run("KEYS *").texts()) {
      contents[fmt::format("{} {}", database, quote(key))] = describe_key(client, key, encodings);
    }
  }
  return contents;
}

void expect_same(const Contents& actual, const Contents& expected) {
  EXPECT_EQ(actual.size(), expected.size());
  for (const auto& [key, parts] : expected) {
    const auto found = actual.find(key);
    if (found == actual.end()) {
      ADD_FAILURE() << key << " is missing";
    } else if (const auto [ours, theirs] = std::ranges::mismatch(found->second, parts);
               ours != found->second.end() && theirs != parts.end()) {
      ADD_FAILURE() << key << " has " << quote(ours->substr(0, 100)) << " for "
                    << quote(theirs->substr(0, 100)) << " in part " << theirs - parts.begin();
    } else {
      EXPECT_EQ(found->second.size(), parts.size()) << key;
    }
  }
}

}  // namespace spillway
