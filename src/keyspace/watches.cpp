#include "keyspace/watches.h"

#include "keyspace/entry_table.h"

namespace spillway {

Watches::Watch::Watch(Watches& watches, std::uint32_t database, std::string_view name,
                      Watcher& watcher)
    : watches_(watches), key_(database, name) {
  auto found = watches_.keys_.find(key_);
  if (found == watches_.keys_.end()) {
    auto watched = std::make_unique<Watched>(Watched{.name = key_.second});
    const Key key(database, watched->name);
    found = watches_.keys_.emplace(key, std::move(watched)).first;
  }
  std::list<Watcher*>& watchers = found->second->watchers;
  place_ = watchers.insert(watchers.end(), &watcher);
}

Watches::Watch::~Watch() {
  const auto found = watches_.keys_.find(key_);
  found->second->watchers.erase(place_);
  if (found->second->watchers.empty()) watches_.keys_.erase(found);
}

std::vector<std::string> Watches::names_in(std::uint32_t database) const {
  std::vector<std::string> names;
  for (const auto& [key, watched] : keys_) {
    if (key.first == database) names.push_back(watched->name);
  }
  return names;
}

std::size_t Watches::Hash::operator()(const Key& key) const {
  return HashedName(key.second).hash + key.first;
}

void Watches::tell_watchers(std::uint32_t database, std::string_view name, Audience audience) {
  const auto found = keys_.find({database, name});
  if (found == keys_.end()) return;
  for (Watcher* watcher : found->second->watchers) watcher->note_change(database, name, audience);
}

}  // namespace spillway
