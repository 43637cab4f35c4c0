#include "cli/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <utility>

#include "base/message.hpp"

namespace nearcell::cli {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t kWidth = 30;
constexpr const char* kEraseLine = "\r\x1b[K";

/// With no fraction to show, a mark sweeps along the bar.
std::string bar_text(double fraction, std::size_t frame, std::size_t tick, long seconds) {
  std::string bar(kWidth, ' ');
  if (fraction > 0) {
    std::fill_n(bar.begin(), std::min(kWidth, static_cast<std::size_t>(fraction * kWidth)), '#');
  } else {
    bar[tick % kWidth] = '#';
  }
  const std::string percent = fraction > 0 ? message(static_cast<int>(100 * fraction), "%  ") : "";
  return message("[", bar, "] ", percent, "frame ", frame, "  ", seconds, " s");
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) {
  if (wanted && isatty(STDERR_FILENO) != 0) painter_ = std::thread([this] { draw_until_done(); });
}

ProgressBar::~ProgressBar() {
  if (!painter_.joinable()) return;
  {
    const auto lock = hide();
    is_done_ = true;
  }
  finished_.notify_one();
  painter_.join();
}

void ProgressBar::advance(std::size_t frame, double fraction) {
  if (!painter_.joinable() || fraction < fraction_) return;
  frame_ = frame;
  fraction_ = fraction;
}

std::unique_lock<std::mutex> ProgressBar::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_drawn_, false)) std::fputs(kEraseLine, stderr);
  return lock;
}

void ProgressBar::draw_until_done() {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (std::size_t tick = 0;
       !finished_.wait_for(lock, tick == 0 ? 500ms : 100ms, [&] { return is_done_; }); ++tick) {
    const long seconds = (std::chrono::steady_clock::now() - start) / 1s;
    std::fputs((kEraseLine + bar_text(fraction_, frame_, tick, seconds)).c_str(), stderr);
    is_drawn_ = true;
  }
}

}  // namespace nearcell::cli
