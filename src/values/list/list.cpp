#include "values/list/list.h"

#include <absl/container/inlined_vector.h>

#include <cstddef>

namespace spillway {

void List::push(End end, std::span<const std::string_view> elements) {
  ListEncoding encoding(tree_, limit_);
  encoding.note_arrival(elements);
  for (const std::string_view element : elements) tree_.insert(beyond(end), {.value = element});
  encoding.save();
}

void List::insert(std::uint64_t rank, std::string_view element) {
  ListEncoding encoding(tree_, limit_);
  encoding.note_arrival({&element, 1});
  tree_.insert(at(rank), {.value = element});
  encoding.save();
}

void List::set(std::uint64_t rank, std::string_view element) {
  ListEncoding encoding(tree_, limit_);
  encoding.note_arrival({&element, 1});
  const Cursor place = at(rank);
  encoding.note_removal(place.value());
  tree_.replace(place, {.value = element});
  encoding.save_after_removal();
}

void List::pop(End end, std::uint64_t count, absl::FunctionRef<void(std::string_view)> take) {
  ListEncoding encoding(tree_, limit_);
  const auto give = [&](std::string_view element) {
    encoding.note_removal(element);
    take(element);
    return true;
  };
  if (count == size()) {
    walk(end, 0, count, give);
    return tree_.body().erase();
  }
  if (count == 1) {
    const Cursor place = at(rank_from(end, 0));
    give(place.value());
    tree_.erase(place);
  } else {
    walk(end, 0, count, give);
    erase_from(end, 0, count);
  }
  encoding.save_after_removal();
}

void List::rotate(End from, End to, absl::FunctionRef<void(std::string_view)> visit) {
  // Both ends are read before the first edit.
  beyond(to);
  const Cursor place = at(rank_from(from, 0));
  const absl::InlinedVector<char, 256> copy(place.value().begin(), place.value().end());
  const std::string_view element(copy.data(), copy.size());
  visit(element);
  ListEncoding encoding(tree_, limit_);
  encoding.note_removal(element);
  tree_.erase(place);
  encoding.note_arrival({&element, 1});
  tree_.insert(beyond(to), {.value = element});
  encoding.save_after_removal();
}

void List::trim(std::uint64_t first, std::uint64_t count) {
  if (count == size()) return;
  if (count == 0) return tree_.body().erase();
  const std::uint64_t after = size() - first - count;
  ListEncoding encoding(tree_, limit_);
  encoding.note_removal(0, first);
  encoding.note_removal(first + count, after);
  // Both cuts are read before the first edit.
  if (first > 0) at(first - 1);
  erase_from(End::kRight, 0, after);
  erase_from(End::kLeft, 0, first);
  encoding.save_after_removal();
}

std::uint64_t List::remove(std::string_view element, End end, std::uint64_t copies_max) {
  // Neighbouring copies, by their distance from `end`.
  struct Run {
    std::uint64_t skipped;
    std::uint64_t count;
  };
  constexpr std::size_t kRunsMax = 64;

  ListEncoding encoding(tree_, limit_);
  std::uint64_t removed = 0;
  // An edit spoils the cursor, so each round finds some runs and then erases them, farthest first.
  for (std::uint64_t passed = 0; passed < size() && removed < copies_max;) {
    absl::InlinedVector<Run, kRunsMax> runs;
    walk(end, passed, size() - passed, [&](std::string_view candidate) {
      if (candidate == element) {
        if (runs.empty() || runs.back().skipped + runs.back().count < passed) {
          if (runs.size() == kRunsMax) return false;
          runs.push_back({passed, 0});
        }
        ++runs.back().count;
        ++removed;
      }
      ++passed;
      return removed < copies_max;
    });
    for (; !runs.empty(); runs.pop_back()) {
      erase_from(end, runs.back().skipped, runs.back().count);
      passed -= runs.back().count;
    }
  }

  if (removed == 0) return 0;
  encoding.note_removal(element, removed);
  tree_.empty() ? tree_.body().erase() : encoding.save_after_removal();
  return removed;
}

void List::erase_from(End end, std::uint64_t skipped, std::uint64_t count) {
  tree_.erase_range(end == End::kLeft ? skipped : size() - skipped - count, count);
}

}  // namespace spillway
