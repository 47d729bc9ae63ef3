#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "corpus/tally.h"

namespace warpdiff {

// The ways in which the time of a campaign is divided.
enum class Axis : uint8_t { kBuild, kSource, kProfile, kSize };

// Who has lately found new bugs. At each one, every rival is expected to have found it by its part of the time, so
// the general decline of a long campaign counts against nobody.
class Yields {
 public:
  Yields() = default;
  // Goes on from what `save` wrote.
  explicit Yields(const Tally& earlier);

  void charge(Axis axis, std::string_view name, double seconds);
  void credit_bug(Axis axis, std::string_view name);

  // How many times the usual number of bugs it finds in a given time. 1 while nothing is known.
  [[nodiscard]] double merit(Axis axis, std::string_view name) const;
  // The same as a part of the best on that axis.
  [[nodiscard]] double merit_against_best(Axis axis, std::string_view name) const;

  void save(Tally& tally) const;

 private:
  struct Record {
    double found = 0;
    double expected = 0;
    double recent_seconds = 0;
  };
  using Rivals = std::map<std::string, Record, std::less<>>;

  static constexpr auto kAxisNames = std::to_array<std::string_view>({"build ", "source ", "profile ", "size "});

  std::array<Rivals, kAxisNames.size()> rivals_;
};

}  // namespace warpdiff
