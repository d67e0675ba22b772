// Pipelining clients against a model, in so little memory that checkpoints, spills and fetches
// interleave. $SPILLWAY_SEED is a number, or "random". A seed fixes each client's commands, but not
// the pace of the threads, so a failure may take --gtest_repeat to come back.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <set>
#include <thread>

#include "engine/model.h"
#include "engine/random_commands.h"
#include "support/engine_harness.h"

namespace spillway {
namespace {

using Words = std::vector<std::string>;
using Names = std::set<std::string>;

std::uint64_t choose_seed() {
  const char* given = std::getenv("SPILLWAY_SEED");
  if (given == nullptr) return 1;
  return std::string_view(given) == "random" ? random_seed() : std::stoull(given);
}

// A command as the engine ran it, and how to judge its reply.
struct Step {
  Words words;
  std::size_t database = 0;
  std::int64_t now_ms = 0;
  // How many steps of the history must survive a crash once it is answered.
  std::size_t vouches_for = 0;
  std::function<void(const Reply&)> check;
};

struct Actor {
  explicit Actor(std::uint64_t seed) : commands(seed) {}

  RandomCommands commands;
  std::shared_ptr<TestClient> client;
  std::size_t database = 0;
  std::deque<Words> sent;
  std::deque<Step> unanswered;

  // Its walk with SCAN, which has one call under way at most.
  bool scanning = false;
  std::string cursor = "0";
  std::uint64_t walk_start = 0;
  std::size_t walk_database = 0;
  Names walked;
};

class ModelTest : public testing::Test {
 protected:
  ModelTest() {
    std::cout << "SPILLWAY_SEED=" << seed_ << std::endl;
    harness_.files.watch([this](FileOperation operation, const std::string& path) {
      const std::uint64_t odds = path.ends_with(".draft") ? 10 : 150;
      if (operation == FileOperation::kWrite && !path.ends_with(".draft")) return;
      std::unique_lock lock(delay_mutex_);
      if (delays_.below(odds) != 0) return;
      const std::chrono::microseconds delay(delays_.below(delays_.below(10) == 0 ? 20000 : 2000));
      lock.unlock();
      std::this_thread::sleep_for(delay);
    });
  }

  // Ends with a crash amid the commands, a clean stop, or neither.
  void run_round() {
    const bool clock_moves = random_.below(3) != 0;
    const std::uint64_t ending = random_.below(3);
    connect_actors();
    for (int burst = 0; burst < 400 && !HasFailure(); ++burst) {
      Actor& actor = actors_[random_.below(actors_.size())];
      harness_.run_until([&] { return take_replies(), actor.sent.size() < 32; });
      send_burst(actor);
      if (random_.below(2) == 0) harness_.engine().take_turn();
      if (clock_moves && random_.below(8) == 0) {
        harness_.clock.advance(std::chrono::milliseconds(random_.below(20)));
      }
    }
    if (ending != 0) harness_.run_until([&] { return take_replies(), all_answered(); });
    take_replies();
    for (auto& [name, total] : totals) total += harness_.metric(name);
    for (Actor& actor : actors_) actor.client.reset();

    if (ending == 0) harness_.crash();
    if (ending == 1) harness_.stop();
    ending == 2 ? void(harness_.run("CONFIG RESETSTAT")) : harness_.start();
    audit();
  }

  std::map<std::string, std::int64_t> totals = {
      {"fetched_keys", 0}, {"spilled_keys", 0}, {"expired_keys", 0}, {"checkpoints", 0}};

 private:
  void connect_actors() {
    actors_.clear();
    while (actors_.size() < 5) {
      Actor& actor = actors_.emplace_back(random_.below(UINT64_MAX));
      actor.client = harness_.connect();
      actor.client->on_served = [this, &actor, followed = std::uint64_t{0}]() mutable {
        for (; followed < actor.client->session.commands; ++followed) follow(actor);
      };
    }
  }

  void send_burst(Actor& actor) {
    std::string requests;
    for (std::uint64_t left = 1 + random_.below(24); left > 0; --left) {
      Words words = actor.commands.next();
      if (words[0] == "SCAN" && std::exchange(actor.scanning, true)) continue;
      if (words[0] == "SCAN") {
        // A walk stays in one database, whichever the client has moved on to.
        actor.sent.push_back({"SELECT", std::to_string(actor.walk_database)});
        actor.sent.push_back({"SCAN", actor.cursor, "COUNT", "150"});
        requests += encode_request(actor.sent.end()[-2]) + encode_request(actor.sent.back());
        words = {"SELECT", std::to_string(actor.commands.database())};
      }
      requests += encode_request(actor.sent.emplace_back(std::move(words)));
    }
    actor.client->send_bytes(requests);
  }

  // The engine has just run the actor's next command, so the model does too.
  void follow(Actor& actor) {
    model_.now_ms = to_unix_ms(harness_.clock.now());
    Step step{std::move(actor.sent.front()), actor.database, model_.now_ms};
    actor.sent.pop_front();
    const std::string& command = step.words[0];
    if (command == "SELECT") actor.database = std::stoul(step.words[1]);

    if (command == "SELECT" || command == "DEBUG" || command == "CONFIG") {
      step.check = [](const Reply& reply) { EXPECT_EQ(reply, Reply::ok()); };
    } else if (command == "BGREWRITEAOF") {
      step.check = [](const Reply& reply) {
        EXPECT_NE(reply.text.find("Background append only"), std::string::npos) << reply;
      };
    } else if (Names{"DBSIZE", "KEYS", "RANDOMKEY", "SCAN"}.contains(command)) {
      step.check = command == "SCAN" ? check_of_scan(actor) : check_of_survey(actor, command);
      step.vouches_for = history_.size();
    } else {
      const std::uint64_t changes = model_.changes;
      const Reply expected = model_.apply(step.database, step.words);
      if (model_.changes != changes) {
        history_.push_back(step);
        step.vouches_for = history_.size();
      }
      step.check = [expected](const Reply& reply) { EXPECT_EQ(reply, expected); };
    }
    actor.unanswered.push_back(std::move(step));
  }

  Names live_names(std::size_t database, std::uint64_t born_by = UINT64_MAX) const {
    Names names;
    for (const auto& [name, value] : model_.databases[database]) {
      if (!model_.overdue(value) && value.born <= born_by) names.insert(names.end(), name);
    }
    return names;
  }

  std::function<void(const Reply&)> check_of_survey(const Actor& actor,
                                                    const std::string& command) {
    return [command, live = live_names(actor.database),
            with_overdue = std::ssize(model_.databases[actor.database])](const Reply& reply) {
      if (command == "DBSIZE") {
        EXPECT_GE(reply.number(), std::ssize(live));
        EXPECT_LE(reply.number(), with_overdue);
      } else if (command == "RANDOMKEY") {
        EXPECT_TRUE(reply.is_null ? live.empty() : live.contains(reply.text)) << reply;
      } else {
        Words names = reply.texts();
        std::ranges::sort(names);
        EXPECT_EQ(names, Words(live.begin(), live.end()));
      }
    };
  }

  // A walk sees live keys only, none twice, and each that was there from its start to its end.
  std::function<void(const Reply&)> check_of_scan(Actor& actor) {
    if (actor.cursor == "0") actor.walk_start = model_.changes;
    return [this, &actor, live = live_names(actor.database),
            steady = live_names(actor.database, actor.walk_start)](const Reply& reply) {
      for (const std::string& name : reply.elements.at(1).texts()) {
        EXPECT_TRUE(live.contains(name) && actor.walked.insert(name).second) << name;
      }
      actor.scanning = false;
      actor.cursor = reply.elements[0].text;
      if (actor.cursor != "0") return;
      for (const std::string& name : steady) EXPECT_TRUE(actor.walked.contains(name)) << name;
      actor.walked.clear();
      actor.walk_database = random_.below(Model::kDatabases);
    };
  }

  void take_replies() {
    for (Actor& actor : actors_) {
      for (std::deque<Reply>& replies = actor.client->received; !replies.empty();
           replies.pop_front(), actor.unanswered.pop_front()) {
        const Step& step = actor.unanswered.at(0);
        acknowledged_ = std::max(acknowledged_, step.vouches_for);
        const bool failed_before = HasFailure();
        if (!failed_before) step.check(replies.front());
        if (!failed_before && HasFailure()) {
          ADD_FAILURE() << "in database " << step.database << ": " << Reply::bulks(step.words);
        }
      }
    }
  }

  bool all_answered() const {
    return std::ranges::all_of(
        actors_, [](const Actor& actor) { return actor.sent.empty() && actor.unanswered.empty(); });
  }

  // Once active expiry has had its turn, DBSIZE and KEYS must agree.
  Model::Keys read_database(std::size_t database) {
    harness_.run("SELECT " + std::to_string(database));
    const Words names = harness_.run("KEYS *").texts();
    harness_.run_until([&] { return harness_.run("DBSIZE").number() <= std::ssize(names); });
    EXPECT_EQ(harness_.run("DBSIZE").number(), std::ssize(names));

    std::string requests;
    for (const std::string& name : names) {
      requests += encode_request({"GET", name}) + encode_request({"PEXPIRETIME", name});
    }
    harness_.client().send_bytes(requests);
    Model::Keys keys;
    for (const std::string& name : names) {
      keys[name].bytes = harness_.await_reply(harness_.client()).text;
      const std::int64_t due_ms = harness_.await_reply(harness_.client()).number();
      if (due_ms != -1) keys[name].due_ms = due_ms;
    }
    return keys;
  }

  // The engine must hold what some start of the history leaves, with all that was acknowledged.
  void audit() {
    std::array<Model::Keys, Model::kDatabases> found;
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = read_database(i);
    for (std::size_t kept = 0;; ++kept) {
      audited_.now_ms = to_unix_ms(harness_.clock.now());
      if (kept >= acknowledged_ && audited_.matches(found)) break;
      ASSERT_LT(kept, history_.size()) << "the keys match no history past step " << acknowledged_;
      audited_.now_ms = history_[kept].now_ms;
      audited_.apply(history_[kept].database, history_[kept].words);
    }
    audited_.drop_overdue();
    model_ = audited_;
    history_.clear();
    acknowledged_ = 0;
  }

  const std::uint64_t seed_ = choose_seed();
  FastRandom random_{seed_};
  std::mutex delay_mutex_;
  FastRandom delays_{~seed_};
  EngineHarness harness_{"--maxmemory 1mb"};
  std::deque<Actor> actors_;

  Model model_;
  // The model at the last audit, and each change since.
  Model audited_;
  std::vector<Step> history_;
  std::size_t acknowledged_ = 0;
};

TEST_F(ModelTest, RepliesAndRecoveredKeysMatchTheModel) {
  for (int round = 0; round < 12 && !HasFailure(); ++round) run_round();
  for (const auto& [name, total] : totals) EXPECT_GT(total, 10) << name;
}

}  // namespace
}  // namespace spillway
