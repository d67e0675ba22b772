#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "engine/check/check_report.h"
#include "storage/store/store.h"

namespace spillway {

// Holds every key of a store against its state, its expiry records and its objects, and adds to
// `report`. Throws StorageError if it cannot go on.
void check_keys(const Store& store, const StoreState& state, CheckReport& report,
                absl::FunctionRef<void(std::uint64_t bytes)> on_bytes);

}  // namespace spillway
