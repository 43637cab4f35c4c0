// Lets workers that finish in any order write in the order of their tickets.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "cli/frame_search.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::cli {

class Turns {
 public:
  /// At most `workers` tickets are out at a time, so each has a bell of its own.
  explicit Turns(std::size_t workers) : bells_(workers) {}

  /// Throws Stopped if an earlier ticket failed.
  void await(std::size_t ticket) {
    std::unique_lock lock(mutex_);
    bells_[ticket % bells_.size()].wait(lock, [&] { return turn_ == ticket || error_; });
    if (error_) throw Stopped();
  }

  // For the holder of the turn.

  void pass() {
    std::unique_lock lock(mutex_);
    std::condition_variable& bell = bells_[++turn_ % bells_.size()];
    lock.unlock();
    bell.notify_one();
  }

  /// Keeps only the first error, which is the earliest in the file.
  void fail(const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
    for (std::condition_variable& bell : bells_) bell.notify_all();
  }

  /// For when all workers have finished.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::vector<std::condition_variable> bells_;
  std::size_t turn_ = 0;
  std::exception_ptr error_;
};

class TicketOutbox final : public Outbox {
 public:
  TicketOutbox(Turns& turns, std::size_t ticket) : turns_(turns), ticket_(ticket) {}

  void post(std::function<void()> step) override { steps_.push_back(std::move(step)); }

  void flush() override {
    turns_.await(ticket_);
    for (const auto& step : std::exchange(steps_, {})) step();
  }

  /// Runs `work`, and then what it posted, also if it failed part way. Returns false on any
  /// failure.
  bool deliver(const std::function<void()>& work) {
    std::exception_ptr error;
    for (const auto& stage : {work, std::function<void()>([this] { flush(); })}) {
      try {
        stage();
      } catch (...) {
        error = std::current_exception();
      }
    }
    error ? turns_.fail(error) : turns_.pass();
    return !error;
  }

 private:
  Turns& turns_;
  std::size_t ticket_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace nearcell::cli
