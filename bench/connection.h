#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <cstddef>
#include <string_view>

#include "spillway/byte_buffer.h"

namespace spillway::bench {

// A socket that is always reading. Failures are thrown, from here or from the context's run().
class Connection {
 public:
  Connection(asio::io_context& context, const asio::ip::tcp::resolver::results_type& server);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  // Leave the buffer alone from `send` until the server has answered all that it held.
  ByteBuffer& output() { return output_; }
  void send();

 private:
  // Takes what it can use off the front of `input`. The rest comes again, with more behind it.
  virtual void on_input(std::string_view& input) = 0;

  void receive();

  // Naming the executor's type saves asio a type-erased call for each operation.
  asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type> socket_;
  ByteBuffer input_;
  ByteBuffer output_;
};

}  // namespace spillway::bench
