#pragma once

#include <cstdint>
#include <string>

#include "bench/options.h"
#include "bench/result.h"

namespace spillway::bench {

std::string format_table(const Options& options, const Result& result);
std::string format_json(const Options& options, const Result& result);
// One line, without its end.
std::string format_progress(const Options& options, Seconds elapsed, std::uint64_t replies);

}  // namespace spillway::bench
