#pragma once

#include <absl/functional/function_ref.h>

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace spillway {

// Named threads for work that blocks. Tasks start in the order given. Any thread may call.
class WorkerPool {
 public:
  // `name` has at most 15 characters.
  WorkerPool(const char* name, std::size_t threads);
  ~WorkerPool() { stop(); }

  // Waits for the tasks that have started. No other ever will.
  void stop();

  std::size_t size() const { return threads_.size(); }

  // The task must not throw.
  void post(std::function<void()> task);
  // The future has what the task returns or throws.
  template <typename Task>
  std::future<std::invoke_result_t<Task>> run(Task task) {
    auto packaged =
        std::make_shared<std::packaged_task<std::invoke_result_t<Task>()>>(std::move(task));
    auto outcome = packaged->get_future();
    post([packaged] { (*packaged)(); });
    return outcome;
  }
  // Runs `work(0)` to `work(count - 1)` and waits for them. Other tasks get their turns in between.
  // Rethrows one of the exceptions, if there were any. Not for the pool's own threads.
  void run_in_parallel(std::size_t count, absl::FunctionRef<void(std::size_t)> work);

 private:
  void work_until_stopped();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace spillway
