// A progress bar on standard error, shown only on a terminal and only once the work takes a while.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>

namespace nearcell::cli {

class ProgressBar {
 public:
  /// Unless `wanted`, it is never shown.
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `fraction` is from 0 to 1, and 0 while it is unknown. Any thread may call it.
  void advance(std::size_t frame, double fraction);

  /// Takes the bar off the terminal for as long as the result is held.
  [[nodiscard]] std::unique_lock<std::mutex> hide();

 private:
  void draw_until_done();

  std::atomic<std::size_t> frame_ = 0;
  std::atomic<double> fraction_ = 0;
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_done_ = false;
  bool is_drawn_ = false;
  std::thread painter_;
};

}  // namespace nearcell::cli
