#pragma once

#include <asio/steady_timer.hpp>
#include <cstddef>
#include <memory>

#include "engine/client.h"
#include "engine/engine.h"
#include "server/transport.h"

namespace spillway {

class Server;

// Moves one client's bytes between its socket and the engine. Whatever it waits for keeps it alive.
//
// Requests with large replies run only as fast as the client takes them. But many clients write a
// whole pipeline before they read, so one that takes nothing for a while is served regardless.
class Connection final : public Client {
 public:
  Connection(Server& server, Transport transport);

  void resume() override;
  void send_replies() override;
  void hang_up() override { close(); }
  // Once all of its input has run.
  void reply_and_read();

 private:
  std::shared_ptr<Connection> self() {
    return std::static_pointer_cast<Connection>(shared_from_this());
  }
  void read();
  void on_read(const asio::error_code& error, std::size_t bytes);
  void watch_while_blocked();
  void note_received(std::size_t bytes);
  bool exceeds_input_limit();
  void await_room();
  void watch_stall();
  void resume_soon();
  void close();

  Server& server_;
  Engine& engine_;
  Transport transport_;
  asio::steady_timer stall_timer_;
  // How much room the next read is offered. It follows what reads bring.
  std::size_t read_bytes_;
  bool read_was_full_ = false;
  // The size of the last replies, whose buffer was freed.
  std::size_t reply_bytes_ = 0;
  bool awaiting_room_ = false;
  // It has taken no reply for a while.
  bool stalled_ = false;
  // Its requests wait for it to take its replies.
  bool yielded_ = false;
  bool blocked_ = false;
  bool watching_ = false;
  // No more requests will run.
  bool finished_ = false;
};

}  // namespace spillway
