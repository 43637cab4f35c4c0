// libFuzzer's entry points. NEARCELL_FUZZ_READER names the reader.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "base/message.hpp"
#include "fuzz/reader_target.hpp"

namespace {
const char* const kReader = std::getenv("NEARCELL_FUZZ_READER");
}

/// Lists the readers if none is named, and writes the seeds to any folder NEARCELL_FUZZ_SEEDS.
extern "C" int LLVMFuzzerInitialize(int*, char***) {  // NOLINT(readability-identifier-naming)
  if (kReader == nullptr) {
    std::cout << nearcell::joined(nearcell::test::reader_names(), " ") << '\n';
    std::exit(0);
  }
  if (const char* folder = std::getenv("NEARCELL_FUZZ_SEEDS")) {
    int count = 0;
    for (const std::string& seed : nearcell::test::reader_seeds(kReader))
      std::ofstream(nearcell::message(folder, "/seed-", count++), std::ios::binary) << seed;
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  nearcell::test::check_reader(kReader, {reinterpret_cast<const char*>(data), size});
  return 0;
}
