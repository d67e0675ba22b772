#include "spillway/worker_pool.h"

#include <pthread.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace spillway {

WorkerPool::WorkerPool(const char* name, std::size_t threads) {
  while (threads_.size() < threads) {
    pthread_setname_np(threads_.emplace_back([this] { work_until_stopped(); }).native_handle(),
                       name);
  }
}

void WorkerPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void WorkerPool::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
}

void WorkerPool::run_in_parallel(std::size_t count, absl::FunctionRef<void(std::size_t)> work) {
  if (count == 1) return work(0);
  std::mutex mutex;
  std::condition_variable finished;
  std::exception_ptr failure;
  std::size_t started = 0;
  std::size_t running = 0;

  // Each step queues the next behind whatever has arrived meanwhile. Both run under `mutex`.
  std::function<void()> start_next = [&] {
    if (started == count || failure) return;
    ++running;
    post([&, index = started++] {
      std::exception_ptr thrown;
      try {
        work(index);
      } catch (...) {
        thrown = std::current_exception();
      }
      const std::lock_guard lock(mutex);
      if (thrown) failure = thrown;
      start_next();
      if (--running == 0) finished.notify_one();
    });
  };

  std::unique_lock lock(mutex);
  // A quarter of the threads stay free for tasks that someone is waiting on.
  for (std::size_t lane = 0; lane < size() - size() / 4; ++lane) start_next();
  finished.wait(lock, [&] { return running == 0; });
  if (failure) std::rethrow_exception(failure);
}

void WorkerPool::work_until_stopped() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (stopping_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace spillway
