#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace spillway {

class Connection;

// Connections that have been served, and whose replies leave together. Waking a client's process
// costs the sender as much as dozens of requests, and after the first reply the rest find it awake.
class Outbox {
 public:
  // It may flush at once.
  void add(std::shared_ptr<Connection> connection);
  void flush();

 private:
  std::vector<std::shared_ptr<Connection>> connections_;
  std::size_t bytes_ = 0;
};

}  // namespace spillway
