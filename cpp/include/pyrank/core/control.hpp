// Timeout, cancellation and threads for long computations.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <limits>
#include <thread>
#include <utility>
#include <vector>

namespace pyrank {

inline constexpr double no_timeout = std::numeric_limits<double>::infinity();

/// Unwinds the other threads once one of them has thrown.
struct Cancelled : std::exception {};

class Control {
 public:
  /// `poll` cancels the work by throwing. It runs on the creating thread, at most every 50 ms.
  explicit Control(double timeout_seconds = no_timeout, std::function<void()> poll = {})
      : timeout_seconds_(timeout_seconds), poll_(std::move(poll)) {}

  /// Throws if the work was cancelled. It reads the clock, so keep it out of innermost loops.
  void check_cancelled() {
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
    if (!poll_ || std::this_thread::get_id() != owner_thread_ ||
        get_elapsed_seconds() < next_poll_seconds_)
      return;
    next_poll_seconds_ = get_elapsed_seconds() + poll_interval_seconds;
    poll_();
  }

  /// Calls `check_cancelled`, then returns whether the timeout has elapsed.
  bool is_expired() {
    check_cancelled();
    return get_elapsed_seconds() >= timeout_seconds_;
  }

  [[nodiscard]] double get_elapsed_seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// Runs `task(0)` … `task(count − 1)` on up to `thread_count` threads, and rethrows the first
  /// error.
  template <class Task>
  void parallel_for(int count, int thread_count, Task task) {
    if (std::min(count, thread_count) <= 1) {
      for (int i = 0; i < count; ++i) task(i);
      return;
    }
    std::atomic<int> next_index = 0;
    std::exception_ptr error;
    const auto run_guarded = [&](auto step) {
      try {
        step();
      } catch (...) {
        if (!cancelled_.exchange(true)) error = std::current_exception();
      }
    };
    const auto run_tasks = [&] {
      for (int i = next_index++; i < count; i = next_index++) task(i);
    };
    std::vector<std::future<void>> workers(std::min(count, thread_count));
    for (auto& worker : workers) worker = std::async(std::launch::async, run_guarded, run_tasks);
    for (auto& worker : workers)
      while (worker.wait_for(std::chrono::duration<double>(poll_interval_seconds)) !=
             std::future_status::ready)
        run_guarded([&] { check_cancelled(); });
    cancelled_ = false;
    if (error) std::rethrow_exception(error);
  }

  /// `parallel_for` over many short iterations: `task(first, end)` processes one index range.
  template <class Task>
  void parallel_for_chunks(int count, int thread_count, Task task) {
    constexpr int chunk_size = 2048;
    parallel_for((count + chunk_size - 1) / chunk_size, thread_count, [&](int i) {
      check_cancelled();
      task(i * chunk_size, std::min(count, (i + 1) * chunk_size));
    });
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double poll_interval_seconds = 0.05;

  double timeout_seconds_;
  std::function<void()> poll_;
  Clock::time_point start_ = Clock::now();
  std::thread::id owner_thread_ = std::this_thread::get_id();
  double next_poll_seconds_ = poll_interval_seconds;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace pyrank
