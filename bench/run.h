#pragma once

#include <cstdint>
#include <functional>

#include "bench/options.h"
#include "bench/result.h"

namespace spillway::bench {

using ProgressListener = std::function<void(Seconds elapsed, std::uint64_t replies)>;

// Drives the server until a limit in `options` is reached. The listener, if any, is called on the
// caller's thread. Throws at the first bad option, lost connection or wrong reply.
Result run(const Options& options, const ProgressListener& on_progress = {});

}  // namespace spillway::bench
