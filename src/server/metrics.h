#pragma once

#include <prometheus/metric_family.h>

#include <vector>

namespace spillway {

struct Observation;

// Every family of metrics, those without a sample too. `observation` is null if the executor has
// given none in time.
std::vector<prometheus::MetricFamily> to_metrics(const Observation* observation);

}  // namespace spillway
