#include "commands/scripting/script_cache.h"

#include <iterator>
#include <string>
#include <utility>

#include "commands/scripting/redis_api.h"
#include "scripting/source.h"
#include "scripting/stack.h"

namespace spillway {
namespace {

constexpr std::size_t kEvictableMax = 500;
// Their sources may come to this part of the interpreter's memory.
constexpr std::size_t kEvictableShare = 16;

}  // namespace

std::optional<Program> ScriptCache::find(const Sha1& sha) {
  const auto found = index_.find(sha.text());
  if (found == index_.end()) return std::nullopt;
  return use(found->second);
}

std::optional<ScriptFlag> ScriptCache::flags_of(const Sha1& sha) const {
  const auto found = index_.find(sha.text());
  if (found == index_.end()) return std::nullopt;
  return found->second->flags;
}

Program ScriptCache::add(std::string_view source, Stay stay, std::size_t memory_bytes_max) {
  const Sha1 sha = Sha1::of(source);
  if (!index_.contains(sha.text())) compile(sha, source, stay, memory_bytes_max);
  const List::iterator script = index_.at(sha.text());
  if (stay == Stay::kUntilFlushed && script->stay != stay) {
    script->stay = stay;
    evictable_source_bytes_ -= script->source_bytes;
    loaded_.splice(loaded_.end(), evictable_, script);
  }
  return use(script);
}

void ScriptCache::flush() {
  index_ = {};
  loaded_.clear();
  evictable_.clear();
  evictable_source_bytes_ = 0;
  sandbox_.reset();
}

std::size_t ScriptCache::own_bytes() const {
  return size() * sizeof(Script) + index_.capacity() * sizeof(decltype(index_)::value_type);
}

void ScriptCache::compile(const Sha1& sha, std::string_view source, Stay stay,
                          std::size_t memory_bytes_max) {
  const ScriptHeader header = read_script_header(source);
  if (!sandbox_)
    sandbox_.emplace([](lua_State* state) { add_redis_api(state, ScriptKind::kEval); });
  lua::Reference function;
  const std::optional<lua::Failure> failure =
      sandbox_->enter(memory_bytes_max, nullptr, [&](lua_State* state) {
        if (lua::compile(state, header.code, "@user_script")) {
          function = lua::Reference(state);
        } else {
          sandbox_->stop("ERR Error compiling script (new function): " +
                         std::string(lua::bytes_at(state, -1)));
        }
      });
  if (failure) throw CommandError(failure->message);

  List& list = stay == Stay::kWhileUsed ? evictable_ : loaded_;
  list.push_back({sha, header.flags, stay, source.size(), std::move(function)});
  index_.emplace(list.back().sha.text(), std::prev(list.end()));
  if (stay == Stay::kUntilFlushed) return;
  evictable_source_bytes_ += source.size();
  evict(memory_bytes_max / kEvictableShare);
}

void ScriptCache::evict(std::size_t source_bytes_max) {
  while (evictable_.size() > kEvictableMax ||
         (evictable_.size() > 1 && evictable_source_bytes_ > source_bytes_max)) {
    evictable_source_bytes_ -= evictable_.front().source_bytes;
    index_.erase(evictable_.front().sha.text());
    evictable_.pop_front();
    ++evictions;
  }
}

Program ScriptCache::use(List::iterator script) {
  if (script->stay == Stay::kWhileUsed) evictable_.splice(evictable_.end(), evictable_, script);
  return {ScriptKind::kEval, script->sha.text(), script->flags, *sandbox_, script->function};
}

}  // namespace spillway
