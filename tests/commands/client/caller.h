#pragma once

#include <absl/strings/str_join.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "commands/conversation.h"

namespace spillway {

// A reply's words, with blanks between them.
inline std::string flat(const Reply& reply) {
  if (reply.is_null) return "nil";
  if (reply.elements.empty()) return reply.text;
  std::vector<std::string> words;
  words.reserve(reply.elements.size());
  for (const Reply& element : reply.elements) words.push_back(flat(element));
  return absl::StrJoin(words, " ");
}

// One more connection to an engine. It tells each reply as `flat` does.
class Caller {
 public:
  explicit Caller(EngineHarness& harness) : harness_(harness), client_(harness.connect()) {}

  TestClient& client() { return *client_; }
  std::string id() const { return std::to_string(client_->session.id); }

  void send(std::string_view line) { client_->send(line); }
  std::string next() { return flat(harness_.await_reply(*client_)); }
  std::string ask(std::string_view line) {
    send(line);
    return next();
  }

  // All that it has been sent, and has not taken.
  std::vector<std::string> pushed() {
    harness_.engine().take_turn();
    std::vector<std::string> messages;
    for (std::string message = ask("PING end"); message != "end" && message != "pong end";
         message = next()) {
      messages.push_back(message);
    }
    return messages;
  }

  // Whether it has been sent nothing, although the engine has had its turn.
  bool waits() {
    harness_.engine().take_turn();
    return client_->received.empty();
  }

  // After the engine has looked at all its clients.
  bool closed() {
    harness_.clock.step(1s);
    harness_.engine().take_turn();
    return client_->hung_up || client_->session.closing;
  }

 private:
  EngineHarness& harness_;
  std::shared_ptr<TestClient> client_;
};

// Conversations between several connections.
class CallersTest : public testing::Test {
 protected:
  std::string run(std::string_view line) { return flat(harness.run(line)); }

  EngineHarness harness;
  Caller first{harness};
  Caller second{harness};
};

}  // namespace spillway
