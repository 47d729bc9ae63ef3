#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "corpus/record/standing.h"

// Which bugs matter most.
namespace warpdiff {

// What a programmer must write to meet a bug.
enum class Language : uint8_t { kPlainCpp, kIntrinsics, kPtx };

// Scripts depend on these words.
inline constexpr auto kLanguageNames = std::to_array<std::string_view>({"plain-cpp", "intrinsics", "ptx"});

constexpr std::string_view name_of(Language language) { return kLanguageNames[static_cast<size_t>(language)]; }

Language language_of(const Program& program);

// What a bug is ranked by, the weightiest first.
struct Merits {
  Standing in_newest = Standing::kNotTried;
  bool is_silent = false;  // Its only sign is a wrong value.
  Language language = Language::kPlainCpp;
  bool has_ordinary_inputs = false;
  uint64_t hits = 0;

  [[nodiscard]] bool outranks(const Merits& other) const;
};

// Of a bug with any number of architectures and GPUs.
Standing standing_on(const std::string& toolkit, std::span<const SettingStanding> standings);

// Its standing on `newest`, unless the catalogue knows it to be fixed in a later toolkit.
Standing standing_in_newest(const std::string& newest, std::span<const SettingStanding> standings,
                            const std::string& known_as);

}  // namespace warpdiff
