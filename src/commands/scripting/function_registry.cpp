#include "commands/scripting/function_registry.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

namespace spillway {
namespace {

// Empty if it has none.
std::string declared_name(std::string_view source) {
  try {
    return read_library_header(source).name;
  } catch (const CommandError&) {
    return {};
  }
}

}  // namespace

std::size_t FunctionRegistry::IgnoringCase::operator()(std::string_view name) const {
  std::size_t hash = 0;
  for (const char byte : name) {
    hash = (hash ^ (static_cast<unsigned char>(byte) | 0x20U)) * 0x9e3779b97f4a7c15;
  }
  return hash ^ hash >> 32;
}

void FunctionRegistry::follow(Unit& unit) {
  if (unit.libraries() == sources_) return;
  unlink_all();
  loader_.reset();
  sources_ = unit.libraries();
  own_sources_ = nullptr;
  for (const std::string& source : *sources_) {
    try {
      link(compile(source, {}).library);
    } catch (const CommandError& error) {
      // Its source stays, to be listed, dumped and replaced.
      link(std::make_unique<Library>(Library{declared_name(source), {}}));
      spdlog::error("The library {} has no functions, since it does not load: {}",
                    quote(libraries_.back()->name), quote(error.what()));
    }
  }
}

std::optional<Program> FunctionRegistry::find(std::string_view name) {
  const auto found = functions_.find(name);
  if (found == functions_.end()) return std::nullopt;
  const Function& function = *found->second.function;
  return Program{ScriptKind::kFunction, function.name, function.flags, loader_->sandbox(),
                 function.callback};
}

FunctionRegistry::Candidate FunctionRegistry::compile(std::string_view source, LoadLimits limits) {
  const LibraryHeader header = read_library_header(source);
  if (!loader_) loader_.emplace();
  return {source, std::make_unique<Library>(loader_->load(header, limits))};
}

void FunctionRegistry::add(Unit& unit, std::vector<Candidate> candidates, bool alone) {
  check_names(candidates, alone);
  if (alone) unlink_all();
  Sources sources = alone ? Sources() : take_sources();
  for (const Candidate& candidate : candidates) unlink(candidate.library->name, sources);
  for (Candidate& candidate : candidates) {
    sources.emplace_back(candidate.source);
    link(std::move(candidate.library));
  }
  publish(unit, std::move(sources));
}

void FunctionRegistry::remove(Unit& unit, std::string_view name) {
  if (!has_library(name)) throw CommandError("ERR Library not found");
  Sources sources = take_sources();
  unlink(name, sources);
  publish(unit, std::move(sources));
}

void FunctionRegistry::flush(Unit& unit) {
  unlink_all();
  loader_.reset();
  publish(unit, {});
}

std::size_t FunctionRegistry::own_bytes() const {
  std::size_t bytes = libraries_.size() * sizeof(Library) + functions_.size() * sizeof(Function);
  for (const std::string& source : *sources_) bytes += source.size();
  return bytes;
}

void FunctionRegistry::check_names(std::span<const Candidate> candidates, bool alone) const {
  std::set<std::string_view> new_libraries;
  for (const auto& [source, library] : candidates) {
    if (!new_libraries.insert(library->name).second) {
      throw CommandError(fmt::format("ERR Library '{}' already exists", library->name));
    }
  }
  Functions new_functions;
  for (const auto& [source, library] : candidates) {
    for (const Function& function : library->functions) {
      const auto old = functions_.find(function.name);
      const bool stays =
          !alone && old != functions_.end() && !new_libraries.contains(old->second.library->name);
      // As in Redis, one library's names may differ in letter case alone.
      const Entry& first =
          new_functions.try_emplace(function.name, Entry{library.get(), &function}).first->second;
      if (stays || first.library != library.get()) {
        throw CommandError(fmt::format("ERR Function {} already exists", function.name));
      }
    }
  }
}

void FunctionRegistry::link(std::unique_ptr<Library> library) {
  libraries_by_name_.try_emplace(library->name, library.get());
  for (const Function& function : library->functions) {
    functions_.try_emplace(function.name, Entry{library.get(), &function});
  }
  libraries_.push_back(std::move(library));
}

void FunctionRegistry::unlink(std::string_view name, Sources& sources) {
  const auto named = libraries_by_name_.extract(name);
  if (!named) return;
  for (const Function& function : named.mapped()->functions) functions_.erase(function.name);
  const auto place = std::ranges::find(
      libraries_, named.mapped(), [](const auto& each) -> const Library* { return each.get(); });
  sources.erase(sources.begin() + (place - libraries_.begin()));
  libraries_.erase(place);
}

void FunctionRegistry::unlink_all() {
  functions_ = {};
  libraries_by_name_ = {};
  libraries_.clear();
}

// To copy them for each library that is loaded would take quadratic time. So they are moved, if
// only the database shares them and no checkpoint does.
FunctionRegistry::Sources FunctionRegistry::take_sources() {
  if (own_sources_ == nullptr || sources_.use_count() > 2) return *sources_;
  std::atomic_thread_fence(std::memory_order_acquire);
  return std::move(*own_sources_);
}

void FunctionRegistry::publish(Unit& unit, Sources sources) {
  auto shared = std::make_shared<Sources>(std::move(sources));
  own_sources_ = shared.get();
  sources_ = std::move(shared);
  unit.set_libraries(sources_);
}

}  // namespace spillway
