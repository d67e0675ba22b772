#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "spillway/error.h"

namespace spillway {

// Lets one kind of file operation through, holds it, or fails it. Any thread may call.
class Valve {
 public:
  // Each applies to the operations that are being held, too.
  void open() { set(State::kOpen); }
  void close() { set(State::kClosed); }
  void fail() { set(State::kFailing); }

  bool holding() const {
    const std::lock_guard lock(mutex_);
    return held_ > 0;
  }

  void pass(const std::string& path) {
    std::unique_lock lock(mutex_);
    ++held_;
    changed_.wait(lock, [this] { return state_ != State::kClosed; });
    --held_;
    if (state_ == State::kFailing) throw StorageError("the test fails " + path);
  }

 private:
  enum class State : std::uint8_t { kOpen, kClosed, kFailing };

  void set(State state) {
    const std::lock_guard lock(mutex_);
    state_ = state;
    changed_.notify_all();
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::kOpen;
  std::size_t held_ = 0;
};

}  // namespace spillway
