#pragma once

#include <cstdint>
#include <variant>

#include "values/stream/stream.h"

namespace spillway::streams {

// What removing an entry does about the groups that still want it.
enum class References : std::uint8_t {
  kKeep,
  // It leaves their pending lists too.
  kDelete,
  // It stays until every group has read and acknowledged it.
  kRespect,
};

// Applies the rule to the groups, and tells whether the entry may go.
bool release_references(Stream& stream, Id id, References references);

struct Trim {
  // The most entries, or the least ID, to keep.
  std::variant<std::uint64_t, Id> threshold;
  bool approximate = false;
  // It stops before a node that could take it past this many entries. Zero stands for no limit.
  std::uint64_t limit = 0;
  References references = References::kKeep;
};

struct Trimmed {
  std::uint64_t entries = 0;
  // If there were any: a threshold that removes just those, wherever the nodes end.
  std::variant<std::uint64_t, Id> exact_threshold;
  References references = References::kKeep;
};

Trimmed trim(Stream& stream, const Trim& request);

}  // namespace spillway::streams
