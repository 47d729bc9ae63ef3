// The entry point for scripts/fuzz-parser. Its ending keeps it out of the normal build.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "generator/text/testing/round_trip.h"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string problem = warpdiff::round_trip_problem({reinterpret_cast<const char*>(data), size});
  if (problem.empty()) return 0;
  std::fprintf(stderr, "%s\n", problem.c_str());
  std::abort();
}
