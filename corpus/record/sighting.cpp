#include "corpus/record/sighting.h"

#include <fmt/format.h>

#include <chrono>
#include <cstring>

namespace warpdiff {

std::string describe(const Setting& setting) {
  return fmt::format("NVRTC {} for {}{}", setting.toolkit, setting.arch.name(),
                     setting.gpu.empty() ? " (compiling only)" : " on " + setting.gpu);
}

bool is_older(const std::string& toolkit, const std::string& other) {
  return strverscmp(toolkit.c_str(), other.c_str()) < 0;
}

int64_t microseconds_now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

}  // namespace warpdiff
