#include "engine/random_commands.h"

#include "engine/model.h"

namespace spillway {

std::vector<std::string> RandomCommands::next() {
  const std::string key = name();
  const std::uint64_t percent = random_.below(100);
  if (percent < 22) return {"SET", key, value()};
  if (percent < 32) return {"SET", key, value(), "PX", lifetime_ms()};
  if (percent < 35) return {"SET", key, value(), one_in(2) ? "NX" : "KEEPTTL"};
  if (percent < 38) return {"MSET", key, value(), name(), value()};
  if (percent < 52) return {"GET", key};
  if (percent < 56) return {"MGET", key, name(), name()};
  if (percent < 59) return {"PEXPIRETIME", key};
  if (percent < 65) return {"APPEND", key, "+" + std::to_string(random_.below(1000))};
  if (percent < 71) return {"INCR", key};
  if (percent < 76) return {"DEL", key};
  if (percent < 77) return {"DEL", key, name(), key};
  if (percent < 80) return {"PEXPIRE", key, lifetime_ms()};
  if (percent < 82) return {"PERSIST", key};
  if (percent < 86) return {"RENAME", key, name_other_than(key)};
  if (percent < 89) return {"MOVE", key, other_database()};
  if (percent < 91) return {"COPY", key, name(), "DB", other_database()};
  if (percent < 93) {
    return {"COPY", key, name_other_than(key), "DB", std::to_string(database_), "REPLACE"};
  }
  if (percent < 97) {
    database_ = random_.below(Model::kDatabases);
    return {"SELECT", std::to_string(database_)};
  }
  return percent < 99 ? std::vector<std::string>{"SCAN"} : rare_command();
}

std::vector<std::string> RandomCommands::rare_command() {
  const std::uint64_t percent = random_.below(100);
  if (percent < 1) return {"FLUSHDB"};
  if (percent < 6) return {"SWAPDB", std::to_string(database_), other_database()};
  if (percent < 9) return {"BGREWRITEAOF"};
  if (percent < 11) return {"CONFIG", "SET", "appendonly", one_in(3) ? "no" : "yes"};
  if (percent < 15) return {"DEBUG", "SPILL"};
  if (percent < 25) return {"KEYS", "*"};
  return {percent < 55 ? "DBSIZE" : "RANDOMKEY"};
}

std::string RandomCommands::name() {
  const std::uint64_t number = random_.below(one_in(4) ? 12 : 900);
  if (number % 100 == 7) return std::string(300, 'n') + std::to_string(number);
  return (number % 10 == 3 ? "{tag}" : "key") + std::to_string(number);
}

std::string RandomCommands::name_other_than(const std::string& taken) {
  std::string other = name();
  while (other == taken) other = name();
  return other;
}

std::string RandomCommands::value() {
  std::string bytes = std::to_string(random_.below(1'000'000'000));
  if (one_in(4)) return bytes;
  bytes.resize(random_.below(one_in(20) ? 20'000 : 3000),
               static_cast<char>('a' + random_.below(26)));
  return bytes;
}

std::string RandomCommands::lifetime_ms() {
  return std::to_string(1 + random_.below(one_in(2) ? 20 : 2000));
}

std::string RandomCommands::other_database() {
  return std::to_string((database_ + 1 + random_.below(Model::kDatabases - 1)) % Model::kDatabases);
}

}  // namespace spillway
