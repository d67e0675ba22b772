#pragma once

#include <asio/io_context.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <cstdint>
#include <functional>

#include "config/settings.h"
#include "engine/engine.h"
#include "server/listener.h"
#include "server/metrics_endpoint.h"
#include "server/outbox.h"
#include "server/reception.h"
#include "server/tls_context.h"

namespace spillway {

// The engine on the network. The thread that makes it runs the sockets and is the executor.
class Server final : public Host {
 public:
  // Listens and recovers, or throws.
  Server(const Settings& settings, FileSystem& files, const Clock& clock);
  // The kernel takes the hot set back much faster than freeing it key by key would.
  ~Server() = delete;

  // Serves until SHUTDOWN, SIGTERM or SIGINT, then closes the engine. See Engine::close.
  void run(const std::function<void()>& on_ready, const std::function<void()>& on_stopping);

  Engine& engine() { return engine_; }
  // It is flushed before each turn.
  Outbox& outbox() { return outbox_; }
  // The engine takes it once the sockets that are ready have been served.
  void request_turn() override;
  bool poll() override;
  // Moves the ports and reads the certificates again. Clients that are connected stay so.
  void reconfigure(const Settings& next) override;
  std::unique_ptr<Dialer> dialer() override;

 private:
  void tick();

  asio::io_context io_{ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  std::atomic<bool> turn_requested_ = false;
  TlsContexts tls_;
  Listener listener_;
  MetricsEndpoint metrics_;
  Engine engine_;
  Outbox outbox_;
  Reception reception_{*this, tls_.server};
  asio::steady_timer ticker_{io_};
  asio::signal_set signals_{io_};
};

}  // namespace spillway
