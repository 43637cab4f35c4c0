#include "api/runtime.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "parallel/executors.hpp"

namespace nearcell {

namespace {

const kernels::Kernels& find_kernels(std::string_view name) {
  for (const kernels::Kernels* table : kernels::usable_kernels()) {
    if (name.empty() || name == table->name) return *table;
  }
  throw InputError(message("the instruction set '", name, "' is not usable here; this CPU has ",
                           joined(simd_names())));
}

std::unique_ptr<Executor> make_built_in(const Settings& settings) {
  if (const auto* name = std::get_if<std::string>(&settings.executor))
    return make_executor(*name, settings.threads);
  if (std::get<Executor*>(settings.executor) == nullptr)
    throw InputError("the executor is a null pointer");
  return nullptr;
}

}  // namespace

Runtime::Runtime(const Settings& settings)
    : built_in_(make_built_in(settings)),
      executor(built_in_ ? *built_in_ : *std::get<Executor*>(settings.executor)),
      kernels(find_kernels(settings.simd)),
      team(executor, settings.should_stop) {}

Settings Runtime::serial_settings() const {
  Settings settings{.executor = "serial", .simd = std::string(kernels.name)};
  if (team.should_stop()) settings.should_stop = std::cref(team.should_stop());
  return settings;
}

std::vector<std::string_view> simd_names() {
  const auto tables = kernels::usable_kernels();
  std::vector<std::string_view> names(tables.size());
  std::ranges::transform(tables, names.begin(), &kernels::Kernels::name);
  return names;
}

std::string_view version() { return NEARCELL_VERSION; }

}  // namespace nearcell
