#include "bench/connection.h"

#include <fmt/core.h>

#include <asio/connect.hpp>
#include <asio/defer.hpp>
#include <asio/write.hpp>
#include <span>
#include <system_error>

namespace spillway::bench {
namespace {

constexpr std::size_t kReadBytesMin = 32 * kKiB;

void throw_if_lost(const std::error_code& error) {
  if (error) throw std::system_error(error, "lost the connection to the server");
}

}  // namespace

Connection::Connection(asio::io_context& context,
                       const asio::ip::tcp::resolver::results_type& server)
    : socket_(context) {
  std::error_code error;
  asio::connect(socket_, server, error);
  if (error) {
    throw std::system_error(
        error, fmt::format("cannot connect to {}:{}", server->host_name(), server->service_name()));
  }
  socket_.set_option(asio::ip::tcp::no_delay(true));
  socket_.non_blocking(true);
  receive();
}

void Connection::send() {
  std::error_code error;
  const asio::const_buffer bytes(output_.data(), output_.size());
  const std::size_t sent = socket_.write_some(bytes, error);
  if (error != asio::error::would_block) throw_if_lost(error);
  if (sent == bytes.size()) return;
  asio::async_write(socket_, bytes + sent,
                    [](const std::error_code& failure, std::size_t) { throw_if_lost(failure); });
}

void Connection::receive() {
  const std::span<char> room = input_.room(kReadBytesMin);
  socket_.async_read_some(asio::buffer(room.data(), room.size()),
                          [this](const std::error_code& error, std::size_t bytes) {
                            throw_if_lost(error);
                            input_.extend(bytes);
                            std::string_view rest = input_.view();
                            on_input(rest);
                            input_.consume(input_.size() - rest.size());
                            // asio tries a read as soon as it is asked for one. After the other
                            // connections have had their turn, that try finds the next reply
                            // instead of wasting a system call.
                            asio::defer(socket_.get_executor(), [this] { receive(); });
                          });
}

}  // namespace spillway::bench
