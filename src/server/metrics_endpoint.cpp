#include "server/metrics_endpoint.h"

#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/observation.h"
#include "server/addresses.h"
#include "server/metrics.h"
#include "spillway/error.h"

namespace spillway {

class MetricsEndpoint::Collector final : public prometheus::Collectable {
 public:
  std::vector<prometheus::MetricFamily> Collect() const override {
    // Well within the time that Prometheus allows a scrape by default.
    constexpr std::chrono::seconds kPatience(2);
    if (engine == nullptr) return to_metrics(nullptr);
    const std::lock_guard lock(mutex_);
    // While the executor is held up, scrapes add nothing to its queue.
    if (!asked_.valid() || answered_within({})) asked_ = engine.load()->observe();
    if (!answered_within(kPatience)) return to_metrics(nullptr);
    try {
      const Observation observation = asked_.get();
      return to_metrics(&observation);
    } catch (const StorageError& error) {
      spdlog::error("Gathering the metrics failed: {}", error.what());
      return to_metrics(nullptr);
    }
  }

  std::atomic<Engine*> engine = nullptr;

 private:
  bool answered_within(std::chrono::seconds time) const {
    return asked_.wait_for(time) == std::future_status::ready;
  }

  mutable std::mutex mutex_;
  mutable std::future<Observation> asked_;
};

MetricsEndpoint::MetricsEndpoint(asio::io_context& io, const Settings& settings)
    : collector_(std::make_shared<Collector>()) {
  if (settings.metrics_port == 0) return;
  std::ostringstream address;
  address << metrics_address(io, settings);
  exposer_ = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
      "listening_ports", address.str(), "num_threads", "4", "request_timeout_ms", "5000"});
  exposer_->RegisterCollectable(collector_);
  spdlog::info("Metrics are at http://{}/metrics", address.str());
}

MetricsEndpoint::~MetricsEndpoint() = default;

void MetricsEndpoint::watch(Engine& engine) { collector_->engine = &engine; }

}  // namespace spillway
