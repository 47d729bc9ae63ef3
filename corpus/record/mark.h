#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpdiff {

// What a user has said of the finding that was announced for a case.
struct Mark {
  // The first three are a bug's status. The others come with links, and say which finding names the bug.
  enum class Kind : uint8_t { kOpen, kFiled, kIgnored, kDuplicate, kSeparate };

  std::string case_id = {};
  Kind kind = Kind::kOpen;
  std::string note = {};
  int64_t time = 0;  // As a sighting's.

  [[nodiscard]] bool is_status() const { return kind < Kind::kDuplicate; }
  bool operator==(const Mark&) const = default;
};

// Stored marks and scripts depend on these words.
inline constexpr auto kMarkNames =
    std::to_array<std::string_view>({"open", "filed", "ignored", "duplicate", "separate"});

constexpr std::string_view name_of(Mark::Kind kind) { return kMarkNames[static_cast<size_t>(kind)]; }

// "filed", or "filed: " and its note.
inline std::string describe(const Mark& mark) {
  return std::string(name_of(mark.kind)) + (mark.note.empty() ? "" : ": ") + mark.note;
}

}  // namespace warpdiff
