#include "server/outbox.h"

#include <utility>

#include "server/connection.h"

namespace spillway {

void Outbox::add(std::shared_ptr<Connection> connection) {
  // Beyond these, clients would sit idle and the replies leave the processor's cache.
  constexpr std::size_t kConnectionsMax = 16;
  constexpr std::size_t kBytesMax = 64 * kKiB;
  bytes_ += connection->replies.unsent_bytes();
  connections_.push_back(std::move(connection));
  if (connections_.size() >= kConnectionsMax || bytes_ >= kBytesMax) flush();
}

void Outbox::flush() {
  for (const std::shared_ptr<Connection>& connection : connections_) connection->reply_and_read();
  connections_.clear();
  bytes_ = 0;
}

}  // namespace spillway
