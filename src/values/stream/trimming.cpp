#include "values/stream/trimming.h"

#include <algorithm>

#include "values/stream/group.h"

namespace spillway::streams {
namespace {

// Whether the threshold lets go of a run of `entries` that ends at `last`, out of `length`.
bool lets_go(const Trim& request, std::uint64_t length, std::uint64_t entries, Id last) {
  if (const Id* least = std::get_if<Id>(&request.threshold)) return last < *least;
  return length - entries >= std::get<std::uint64_t>(request.threshold);
}

bool within_limit(const Trim& request, std::uint64_t entries) {
  return request.limit == 0 || entries <= request.limit;
}

std::uint64_t count_excess(const Stream& stream, const Trim& request) {
  if (const Id* least = std::get_if<Id>(&request.threshold)) return stream.count_below(*least);
  return stream.length() - std::min(stream.length(), std::get<std::uint64_t>(request.threshold));
}

std::uint64_t count_in_whole_nodes(const Stream& stream, const Trim& request) {
  std::uint64_t count = 0;
  for (auto node = stream.first_node(); node; node = stream.node_after(*node)) {
    const std::uint64_t with_node = count + node->entries;
    if (!within_limit(request, with_node)) break;
    if (!lets_go(request, stream.length(), with_node, node->last)) break;
    count = with_node;
  }
  return count;
}

// As in Redis, it ends with the first node that the threshold does not let go whole.
Trimmed trim_one_by_one(Stream& stream, const Trim& request) {
  Trimmed trimmed = {.references = request.references};
  for (auto node = stream.first_node(); node; node = stream.node_after(*node)) {
    if (!within_limit(request, trimmed.entries + node->entries)) break;
    const bool whole = lets_go(request, stream.length(), node->entries, node->last);
    std::optional<Id> next = node->first;
    for (std::uint64_t left = node->entries; left > 0; --left) {
      const Id id = stream.seek(*next).id();
      if (!lets_go(request, stream.length(), 1, id)) return trimmed;
      next = id.successor();
      if (!release_references(stream, id, request.references)) continue;
      stream.trim_entry(id);
      ++trimmed.entries;
      trimmed.exact_threshold = std::uint64_t{0};
      if (next) trimmed.exact_threshold = *next;
    }
    if (!whole) break;
  }
  return trimmed;
}

}  // namespace

bool release_references(Stream& stream, Id id, References references) {
  if (references == References::kKeep) return true;
  for (auto group = Group::first(stream); group; group = group->next()) {
    if (references == References::kDelete) {
      group->acknowledge(id);
    } else if (group->position().last_id < id || group->find_pending(id)) {
      return false;
    }
  }
  return true;
}

Trimmed trim(Stream& stream, const Trim& request) {
  if (stream.length() == 0 || !lets_go(request, stream.length(), 1, stream.state().first_id)) {
    return {};
  }
  if (request.references != References::kKeep) return trim_one_by_one(stream, request);
  const std::uint64_t count =
      request.approximate ? count_in_whole_nodes(stream, request) : count_excess(stream, request);
  stream.trim_oldest(count);
  return {count, stream.length()};
}

}  // namespace spillway::streams
