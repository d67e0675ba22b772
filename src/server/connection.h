#pragma once

#include <cstddef>
#include <memory>

#include "engine/client.h"
#include "engine/engine.h"
#include "server/sockets.h"

namespace spillway {

class Server;

// Moves one client's bytes between its socket and the engine. It goes on reading while replies wait
// to be sent, since many clients write a whole pipeline before they read. Whatever it waits for
// keeps it alive.
class Connection final : public Client {
 public:
  Connection(Server& server, Socket socket);

  void resume() override;
  void send_replies() override;
  void close();

 private:
  std::shared_ptr<Connection> self() {
    return std::static_pointer_cast<Connection>(shared_from_this());
  }
  void read();
  void on_read(const asio::error_code& error, std::size_t bytes);

  Server& server_;
  Engine& engine_;
  Socket socket_;
  // How much room the next read is offered. It follows what reads bring.
  std::size_t read_bytes_;
  bool awaiting_room_ = false;
  // No more requests will run.
  bool finished_ = false;
};

}  // namespace spillway
