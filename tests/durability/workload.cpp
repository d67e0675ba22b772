#include "durability/workload.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "spillway/error.h"

namespace spillway {
namespace {

constexpr std::size_t kClients = 4;

// It expires soon, and then costs later recoveries little.
RandomUnit ballast() {
  return {.commands = {{"MULTI"},
                       {"SET", "ballast", std::string(700'000, 'b'), "PX", "11"},
                       {"COPY", "ballast", "ballast:copy"},
                       {"EXEC"}},
          .keys = {"ballast", "ballast:copy"}};
}

void read_changes(SimulatedServer& witness, const RandomUnit& unit, State& state) {
  if (unit.sweeping) return state.read_everything(witness);
  for (const std::string& name : std::set(unit.keys.begin(), unit.keys.end())) {
    for (std::size_t database = 0; database < State::kDatabases; ++database) {
      state.read_key(witness, database, name);
    }
  }
  state.read_functions(witness);
}

}  // namespace

Workload::Workload(std::uint64_t seed, std::size_t units, std::size_t ballast_at) {
  SimulatedFileSystem files(blank_disk());
  SimulatedClock clock;
  SimulatedServer witness(files, clock, "--appendfsync no");
  RandomUnits deck(seed);
  FastRandom pace(~seed);
  std::map<std::string, std::size_t> changed_in;
  states.emplace_back(clock.unix_ms).read_everything(witness);

  while (entries.size() < units) {
    // In even steps, so that nothing is due exactly now.
    clock.unix_ms += 2 * static_cast<std::int64_t>(pace.below(10));
    Entry entry{entries.size() == ballast_at ? ballast() : deck.next()};
    const RandomUnit& unit = entry.unit;
    witness.run_words({"SELECT", std::to_string(unit.database)});
    for (const Words& command : unit.commands) entry.reply = witness.run_words(command);

    State state = states.back();
    state.now_ms = clock.unix_ms;
    read_changes(witness, unit, state);
    for (const std::string& key : states.back().differences(state)) {
      entry.shows = changed_in[key] = states.size();
    }
    // A unit that changes nothing has at least read its first key, unless it was refused.
    if (entry.shows == 0 && unit.commands.size() == 1 && !unit.keys.empty() &&
        !entry.reply.is_error()) {
      entry.shows = changed_in[State::label(unit.database, unit.keys.front())];
    }
    entries.push_back(std::move(entry));
    states.push_back(std::move(state));
  }
}

void Player::attach(SimulatedServer& server) {
  server_ = &server;
  while (actors_.size() < kClients) actors_.push_back({server.connect()});
}

void Player::play(std::size_t units) {
  for (; units > 0 && !done(); --units) {
    send_next();
    if (random_.below(2) == 0) server_->take_turn();
    cautious || random_.below(5) == 0 ? await_replies() : take_replies();
  }
}

void Player::await_replies() {
  server_->run_until([&] {
    take_replies();
    return std::ranges::all_of(actors_, [](const Actor& each) { return each.unanswered.empty(); });
  });
}

bool Player::play_and_wait(std::string_view command) {
  while (!done() && workload_.entries[sent_].shows <= sent_) play(1);
  if (done()) return false;
  TestClient& client = *send_next().client;
  await_replies();
  client.send(command);
  server_->run_until([&] { return !client.received.empty(); });
  if (client.received.front().is_error()) throw std::runtime_error(client.received.front().text);
  client.received.clear();
  return true;
}

Player::Actor& Player::send_next() {
  Actor& actor = actors_[random_.below(actors_.size())];
  const Workload::Entry& entry = workload_.entries[sent_++];
  on_progress();
  clock_.unix_ms = workload_.states[sent_].now_ms;
  std::string requests = encode_request({"SELECT", std::to_string(entry.unit.database)});
  for (const Words& command : entry.unit.commands) requests += encode_request(command);
  actor.unanswered.push_back(&entry);
  actor.client->send_bytes(requests);
  server_->run_until([&] { return take_replies(), actor.client->input.empty(); });
  return actor;
}

void Player::take_replies() {
  for (Actor& actor : actors_) {
    std::deque<Reply>& replies = actor.client->received;
    for (; !actor.unanswered.empty(); actor.unanswered.pop_front()) {
      const Workload::Entry& entry = *actor.unanswered.front();
      const auto count = std::ssize(entry.unit.commands) + 1;
      if (std::ssize(replies) < count) break;
      const Reply& reply = replies.begin()[count - 1];
      if (cautious && reply.text.starts_with("IOERR")) throw StorageError(reply.text);
      if (reply != entry.reply) {
        std::ostringstream text;
        text << "unit " << &entry - workload_.entries.data() << " replies " << reply
             << ", but the witness " << entry.reply;
        throw std::runtime_error(text.str());
      }
      replies.erase(replies.begin(), replies.begin() + count);
      shown_ = std::max(shown_, entry.shows);
      on_progress();
    }
  }
}

}  // namespace spillway
