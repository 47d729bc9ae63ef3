#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/record/ledger.h"

// The one meaning of "fixed": every case of the bug was built, run where it needs running, and right.
namespace warpdiff {

enum class Standing : uint8_t { kFixed, kPresent, kNotTried };

inline constexpr auto kStandingNames = std::to_array<std::string_view>({"fixed", "present", "not tried"});

constexpr std::string_view name_of(Standing standing) { return kStandingNames[static_cast<size_t>(standing)]; }

// Of one case that gave `seen`. `traced` is how its bug shows; where that is unknown, only running can clear it.
Standing standing_of(Verdict seen, std::optional<Verdict> traced);
// Of a bug whose cases stand so.
Standing standing_of(std::span<const Standing> cases);

// By the latest sightings with that toolkit and architecture that could tell.
Standing standing_in(const Setting& setting, const Case& which, const Ledger& ledger);
// Of the bug that the ledger's cases make up.
Standing standing_in(const Setting& setting, const Ledger& bug);

struct SettingStanding {
  Setting setting;
  Standing standing;
};

// Each toolkit, architecture and GPU in which the bug is present or fixed, as they were first tried.
std::vector<SettingStanding> standings_of(const Ledger& bug);

struct ToolkitHistory {
  Labels affected;
  Labels fixed;   // Right on an architecture on which an older toolkit is wrong, and wrong on none.
  Labels before;  // Likewise, where only a newer toolkit is wrong.
};

ToolkitHistory toolkit_history(std::span<const SettingStanding> standings);

}  // namespace warpdiff
