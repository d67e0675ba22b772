#pragma once

#include <asio/io_context.hpp>
#include <memory>

#include "config/settings.h"

namespace prometheus {
class Exposer;
}

namespace spillway {

class Engine;

// Answers Prometheus on threads of its own, from the moment it is made. All that a scrape takes of
// the executor is a copy of the counters.
class MetricsEndpoint {
 public:
  // Does nothing without `metrics-port`. Throws SettingError, naming the address.
  MetricsEndpoint(asio::io_context& io, const Settings& settings);
  ~MetricsEndpoint();

  // The engine must last for as long as scrapes can come.
  void watch(Engine& engine);

 private:
  class Collector;

  const std::shared_ptr<Collector> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace spillway
