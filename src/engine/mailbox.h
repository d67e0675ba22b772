#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace spillway {

// Carries the results of background work to the executor.
class Mailbox {
 public:
  // `wake` asks for a turn of the executor, from any thread.
  explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  // Any thread may call these two.
  void wake() const { wake_(); }
  void post(std::function<void()> task) {
    {
      const std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    wake_();
  }

  void run_posted() {
    {
      const std::lock_guard lock(mutex_);
      running_.swap(tasks_);
    }
    for (const std::function<void()>& task : running_) task();
    running_.clear();
  }
  void discard_posted() {
    const std::lock_guard lock(mutex_);
    tasks_.clear();
  }

 private:
  const std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  std::vector<std::function<void()>> running_;
};

}  // namespace spillway
