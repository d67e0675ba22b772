#include "durability/random_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "durability/state.h"
#include "support/reply.h"

namespace spillway {
namespace {

constexpr std::string_view kTypes[] = {"string", "counter", "bitmap", "hll",    "hash",
                                       "list",   "set",     "zset",   "stream", "bloom",
                                       "cuckoo", "cms",     "topk"};

// @type is a key of that type, and ?word a random argument. What follows ... is repeated, often
// enough for the value to get pages. Commands with ; between them make a transaction.
constexpr std::string_view kCards[] = {
    "SET @string ?value",
    "SET @string ?large PX ?lifetime",
    "MSET @string ?value @string ?value",
    "APPEND @string ?value",
    "SETRANGE @string ?offset ?value",
    "GETDEL @string",
    "GET @string",
    "INCRBY @counter ?number",
    "DECRBY @counter 5 ; INCRBY @counter 5",
    "INCRBYFLOAT @counter 2",
    "GET @counter",
    "SETBIT @bitmap ?offset 1",
    "BITOP XOR @bitmap @bitmap @string",
    "PFADD @hll ... ?member",
    "HSET @hash ?member ?value",
    "HSET @hash ... ?member ?value",
    "HSETEX @hash PX ?lifetime FIELDS 2 ?member ?value ?member ?value",
    "HINCRBY @hash count ?number",
    "HDEL @hash ... ?member",
    "HLEN @hash",
    "RPUSH @list ?value",
    "LPUSH @list ... ?value",
    "LPOP @list 3",
    "LTRIM @list 5 150",
    "LMOVE @list @list LEFT RIGHT",
    "LRANGE @list 0 2",
    "SADD @set ?number",
    "SADD @set ... ?member",
    "SREM @set ... ?member",
    "SUNIONSTORE @set @set @set",
    "SCARD @set",
    "ZINCRBY @zset ?number ?member",
    "ZADD @zset ... ?number ?member",
    "ZPOPMIN @zset 2",
    "ZREMRANGEBYRANK @zset 10 60",
    "ZUNIONSTORE @zset 2 @zset @zset",
    "ZRANGE @zset 0 2 WITHSCORES",
    "XADD @stream * field ?value",
    "XADD @stream MAXLEN 40 * ... ?number ?value",
    "XADD @stream * field ?value ; XTRIM @it MAXLEN 6",
    "XGROUP CREATE @stream group 0 MKSTREAM ; XREADGROUP GROUP group reader COUNT 2 STREAMS @it >",
    "XLEN @stream",
    "BF.ADD @bloom ?member",
    "BF.INSERT @bloom CAPACITY 20000 ITEMS ... ?member",
    "CF.ADD @cuckoo ?member",
    "CF.INSERT @cuckoo CAPACITY 20000 ITEMS ... ?member",
    "CMS.INITBYDIM @cms ?width 3 ; CMS.INCRBY @it ... ?member 2",
    "TOPK.RESERVE @topk 5 ?width 2 0.9 ; TOPK.ADD @it ... ?member",
    "PEXPIRE @any ?lifetime",
    "PERSIST @any",
    "SET @any ?value PX ?lifetime",
    "DEL @any",
    "EXISTS @any",
    "RENAME @any @same",
    "COPY @any @same REPLACE",
    "MOVE @any ?database",
    "EVAL ?script 3 @counter @list @hash ?value",
    "FUNCTION LOAD REPLACE ?library",
    "FCALL tally 2 @counter @list",
};
// One of these is in each deck.
constexpr std::string_view kSweepingCards[] = {"FLUSHDB", "FLUSHDB ASYNC", "FLUSHALL", "SWAPDB 0 1",
                                               "SWAPDB 2 ?database"};

constexpr const char* kScript = R"(
  local count = redis.call('INCR', KEYS[1])
  redis.call('RPUSH', KEYS[2], ARGV[1], count)
  return redis.call('HSET', KEYS[3], count, ARGV[1]))";
constexpr const char* kLibrary = R"(#!lua name=library
  redis.register_function('tally', function(keys)
    return redis.call('LPUSH', keys[2], redis.call('INCRBY', keys[1], {}))
  end))";

}  // namespace

RandomUnit RandomUnits::next() {
  RandomUnit unit{.database = random_.below(6) == 0 ? random_.below(State::kDatabases) : 0};
  const std::uint64_t cards = random_.below(6) == 0 ? 2 + random_.below(3) : 1;
  for (std::uint64_t card = 0; card < cards; ++card) add_card(unit);
  if (unit.commands.size() > 1) {
    unit.commands.insert(unit.commands.begin(), {"MULTI"});
    unit.commands.push_back({"EXEC"});
  }
  return unit;
}

void RandomUnits::add_card(RandomUnit& unit) {
  if (deck_.empty()) {
    deck_.assign(std::begin(kCards), std::end(kCards));
    deck_.push_back(kSweepingCards[random_.below(std::size(kSweepingCards))]);
  }
  std::swap(deck_[random_.below(deck_.size())], deck_.back());
  const Words card = words_of(deck_.back());
  unit.sweeping |= std::ranges::count(kSweepingCards, deck_.back()) > 0;
  deck_.pop_back();

  unit.commands.emplace_back();
  const auto repeated = std::ranges::find(card, "...");
  for (auto word = card.begin(); word != repeated; ++word) {
    if (*word == ";") {
      unit.commands.emplace_back();
    } else {
      unit.commands.back().push_back(fill(*word, unit));
    }
  }
  if (repeated == card.end()) return;
  for (std::uint64_t left = 1 + random_.below(150); left > 0; --left) {
    for (auto word = repeated + 1; word != card.end(); ++word) {
      unit.commands.back().push_back(fill(*word, unit));
    }
  }
}

std::string RandomUnits::fill(const std::string& word, RandomUnit& unit) {
  if (word == "@it") return unit.keys.back();
  if (word.starts_with('@')) {
    if (word == "@any") {
      type_ = kTypes[random_.below(std::size(kTypes))];
    } else if (word != "@same") {
      type_ = word.substr(1);
    }
    return unit.keys.emplace_back(fmt::format("{}:{}", type_, random_.below(2)));
  }
  if (word == "?value") return text(1 + random_.below(300));
  if (word == "?large") return text(10'000 + random_.below(40'000));
  if (word == "?member") return fmt::format("{:m>120}", random_.below(400));
  if (word == "?number") return std::to_string(random_.below(1000));
  if (word == "?offset") return std::to_string(random_.below(1 + random_.below(100'000)));
  if (word == "?width") return random_.below(2) == 0 ? "20" : "2000";
  if (word == "?lifetime") return std::to_string(1 + 2 * random_.below(300));
  if (word == "?database") return std::to_string(random_.below(State::kDatabases));
  if (word == "?script") return kScript;
  if (word == "?library") return fmt::format(fmt::runtime(kLibrary), random_.below(1000));
  return word;
}

std::string RandomUnits::text(std::size_t bytes) {
  std::string letters(bytes, 'a');
  for (std::size_t index = 0; index < bytes; index += 1 + random_.below(40)) {
    letters[index] = static_cast<char>(random_.below(256));
  }
  return letters;
}

}  // namespace spillway
