// What Settings stand for: an executor, its team and a table of kernels.
#pragma once

#include <memory>

#include "kernels/kernels.hpp"
#include "nearcell/settings.hpp"
#include "parallel/team.hpp"

namespace nearcell {

class Runtime {
  std::unique_ptr<Executor> built_in_;

 public:
  /// Sets of up to this many points are not worth waking threads for.
  static constexpr std::size_t kFewPoints = 2048;

  /// Throws InputError for an invalid setting.
  explicit Runtime(const Settings& settings);

  /// For a runtime that one worker of this one has to itself.
  [[nodiscard]] Settings serial_settings() const;

  Executor& executor;
  const kernels::Kernels& kernels;
  Team team;
};

}  // namespace nearcell
