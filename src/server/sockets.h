#pragma once

#include <asio/basic_socket_acceptor.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

namespace spillway {

// TCP or Unix.
using SocketProtocol = asio::generic::stream_protocol;
using SocketAddress = SocketProtocol::endpoint;
// Naming the executor's type spares each operation a type-erased copy of it.
using Socket = asio::basic_stream_socket<SocketProtocol, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<SocketProtocol, asio::io_context::executor_type>;

// Both are for TCP alone, and throw asio::system_error.
asio::ip::tcp::endpoint to_tcp(const SocketAddress& address);
// Small writes leave at once. A silent peer is probed after `keepalive_seconds`, unless that is 0,
// and dropped after as long again.
void tune_tcp(Socket& socket, int keepalive_seconds);

}  // namespace spillway
