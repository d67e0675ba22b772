#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "commands/conversation.h"

namespace spillway {

MATCHER_P(FailsWith, text, "") {
  return arg.is_error() && arg.text.find(text) != std::string::npos;
}

class ScriptConversation : public CommandTest {
 protected:
  Reply eval(const std::string& script) { return run_words({"EVAL", script, "0"}); }

  void crash_and_start() {
    harness.crash();
    harness.start();
  }

  // Sends `lines` from another client once `words` overrun their time, and keeps its replies.
  Reply run_beside(const std::vector<std::string>& words, const std::vector<std::string>& lines) {
    run("CONFIG SET busy-reply-threshold 1");
    const std::shared_ptr<TestClient> other = harness.connect();
    bool sent = false;
    harness.while_busy = [&] {
      if (std::exchange(sent, true)) return;
      for (const std::string& line : lines) other->send(line);
    };
    Reply reply = harness.run_words(words);
    harness.while_busy = nullptr;
    replies_beside.clear();
    while (sent && replies_beside.size() < lines.size()) {
      replies_beside.push_back(harness.await_reply(*other));
    }
    return reply;
  }

  std::vector<Reply> replies_beside;
};

}  // namespace spillway
