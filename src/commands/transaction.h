#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/command_spec.h"
#include "keyspace/watches.h"
#include "spillway/clock.h"

namespace spillway {

// The commands that a connection has queued since MULTI.
class Transaction {
 public:
  void add(const CommandSpec& spec, const Arguments& args) {
    commands_.emplace_back(&spec, args.size());
    for (const std::string_view word : args.words()) {
      bytes_.append(word);
      word_sizes_.push_back(word.size());
    }
    flags_ = flags_ | spec.flags;
  }

  std::size_t size() const { return commands_.size(); }
  std::size_t bytes() const { return bytes_.size() + word_sizes_.size() * sizeof(std::size_t); }
  // Those that any of its commands has.
  Flag flags() const { return flags_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    std::vector<std::string_view> words;
    const char* next = bytes_.data();
    auto size = word_sizes_.begin();
    for (const auto& [spec, word_count] : commands_) {
      for (words.clear(); words.size() < word_count; next += *size++)
        words.emplace_back(next, *size);
      visit(*spec, Arguments(words));
    }
  }

  // A command could not be queued, so none will run.
  bool spoiled = false;

 private:
  std::vector<std::pair<const CommandSpec*, std::size_t>> commands_;
  std::string bytes_;
  std::vector<std::size_t> word_sizes_;
  Flag flags_ = Flag::kNone;
};

// The keys that a connection has named in WATCH.
class WatchedKeys final : Watches::Watcher {
 public:
  // `expiry` is the one that the key has now.
  void add(Watches& watches, std::uint32_t database, std::string_view name, Expiry expiry) {
    watches_.try_emplace({database, std::string(name)}, watches, database, name,
                         static_cast<Watcher&>(*this));
    if (expiry) first_expiry_ = std::min(first_expiry_, *expiry);
  }
  void clear() {
    watches_.clear();
    first_expiry_ = UnixMillis::max();
    changed_ = false;
  }

  bool empty() const { return watches_.empty(); }
  std::size_t size() const { return watches_.size(); }
  bool changed(UnixMillis now) const { return changed_ || first_expiry_ < now; }

 private:
  void note_change(std::uint32_t /*database*/, std::string_view /*name*/,
                   Audience audience) override {
    changed_ = changed_ || audience == Audience::kEveryone;
  }

  std::map<std::pair<std::uint32_t, std::string>, Watches::Watch> watches_;
  UnixMillis first_expiry_ = UnixMillis::max();
  bool changed_ = false;
};

}  // namespace spillway
