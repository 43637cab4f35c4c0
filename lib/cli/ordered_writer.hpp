// Lets workers that finish in any order write in the order of their tickets.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "nearcell/errors.hpp"

namespace nearcell::cli {

class OrderedWriter {
 public:
  /// At most `workers` tickets are out at a time, so each can wait on a condition of its own.
  explicit OrderedWriter(std::size_t workers) : is_next_(workers) {}

  /// Holds the steps that write for one ticket, until all earlier tickets have written.
  class Queue {
   public:
    Queue(OrderedWriter& writer, std::size_t ticket) : writer_(writer), ticket_(ticket) {}

    void post(std::function<void()> step) { steps_.push_back(std::move(step)); }

    /// Returns once all that was posted has run. Throws Stopped if an earlier ticket failed.
    void flush() {
      writer_.wait_for(ticket_);
      for (const auto& step : std::exchange(steps_, {})) step();
    }

    /// Runs `work`, and then what it posted, also if it failed part way. Returns false on any
    /// failure.
    bool run(const std::function<void()>& work) {
      std::exception_ptr error;
      for (const auto& stage : {work, std::function<void()>([this] { flush(); })}) {
        try {
          stage();
        } catch (...) {
          error = std::current_exception();
        }
      }
      error ? writer_.fail(error) : writer_.advance();
      return !error;
    }

   private:
    OrderedWriter& writer_;
    std::size_t ticket_;
    std::vector<std::function<void()>> steps_;
  };

  /// For when all workers have finished.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void wait_for(std::size_t ticket) {
    std::unique_lock lock(mutex_);
    is_next_[ticket % is_next_.size()].wait(lock, [&] { return next_ == ticket || error_; });
    if (error_) throw Stopped();
  }

  void advance() {
    std::unique_lock lock(mutex_);
    std::condition_variable& following = is_next_[++next_ % is_next_.size()];
    lock.unlock();
    following.notify_one();
  }

  /// Keeps only the first error, which is the earliest in the file.
  void fail(const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
    for (std::condition_variable& waiting : is_next_) waiting.notify_all();
  }

  std::mutex mutex_;
  std::vector<std::condition_variable> is_next_;
  std::size_t next_ = 0;
  std::exception_ptr error_;
};

}  // namespace nearcell::cli
