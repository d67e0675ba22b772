#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/client.h"
#include "engine/replication/history.h"
#include "engine/served.h"

namespace spillway {

// The client whose requests are our primary's stream. What it has applied joins our history.
class Applier final : public Client {
 public:
  Applier(ReplyRoom& room, History& history) : Client(room), history_(history) {}

  void resume() override { state = Served::kYielded; }
  void send_replies() override {}
  void hang_up() override {}
  void note_done(std::string_view request) override;
  void note_fault(std::string_view error) override;

  // How the last serving ended.
  Served state = Served::kNeedsInput;
  // Why the stream cannot be followed any further.
  std::optional<std::string> fault;

 private:
  History& history_;
  // It counts as applied only with its EXEC.
  ByteBuffer transaction_;
};

}  // namespace spillway
