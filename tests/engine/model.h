#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/reply.h"

namespace spillway {

// What the databases should hold, kept in the plainest way. It has no active expiry: an overdue key
// stays until a command meets it.
class Model {
 public:
  static constexpr std::size_t kDatabases = 3;

  struct Value {
    std::string bytes;
    std::optional<std::int64_t> due_ms;
    // The number of changes at the time that the name last came into its database.
    std::uint64_t born = 0;

    bool operator==(const Value& other) const {
      return bytes == other.bytes && due_ms == other.due_ms;
    }
  };
  using Keys = std::map<std::string, Value>;

  // For a command with one right reply, in the forms that the random test sends.
  Reply apply(std::size_t database, const std::vector<std::string>& words);

  bool overdue(const Value& value) const { return value.due_ms && *value.due_ms < now_ms; }
  void drop_overdue();
  // Whether these are exactly its keys that are not overdue.
  bool matches(const std::array<Keys, kDatabases>& found) const;

  std::array<Keys, kDatabases> databases;
  std::int64_t now_ms = 0;
  std::uint64_t changes = 0;

 private:
  Value* find(std::size_t database, const std::string& name);
  void put(std::size_t database, const std::string& name, Value value);
  bool erase(std::size_t database, const std::string& name);

  Reply apply_to_string(std::size_t database, const std::vector<std::string>& words);
  Reply transfer(std::size_t database, const std::vector<std::string>& words);
};

}  // namespace spillway
