// Runs nearcell on the host's own threads. A real host would keep them in a pool.
#include <atomic>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <thread>
#include <vector>

class HostThreads final : public nearcell::Executor {
 public:
  [[nodiscard]] int concurrency() const override { return 3; }

  void run(std::size_t count, nearcell::Task& task) override {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> threads(concurrency());
    for (int worker = 0; worker < concurrency(); ++worker) {
      threads[worker] = std::jthread([&, worker] {
        for (std::size_t index = next++; index < count; index = next++) task(index, worker);
      });
    }
  }
};

int main() {
  std::vector<std::array<float, 2>> points(10'000);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {static_cast<float>(i), 0};

  HostThreads threads;
  const auto counts =
      nearcell::within<nearcell::NeighborCounts>(points, 1.5, {}, {.executor = &threads});
  std::cout << counts.entries() << " entries\n";
}
