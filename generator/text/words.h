#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "generator/ir/program.h"

// How the text form spells the IR's enumerations, each in the enumeration's order.
namespace warpdiff::text {

template <typename Enum, size_t kCount>
struct Words {
  std::array<std::string_view, kCount> words;

  constexpr std::string_view operator[](Enum value) const { return words[static_cast<size_t>(value)]; }

  [[nodiscard]] constexpr std::optional<Enum> find(std::string_view word) const {
    const auto found = std::ranges::find(words, word);
    if (word.empty() || found == words.end()) return std::nullopt;
    return static_cast<Enum>(found - words.begin());
  }
};

inline constexpr Words<Storage, 10> kStorageWords = {
    {"", "", "shared", "dynamic_shared", "constant", "host_constant", "device", "argument", "buffer", "row"}};
inline constexpr Words<Record::Kind, 4> kRecordWords = {{"struct", "union", "vector", "class"}};
inline constexpr Words<Inlining, 4> kInliningWords = {{"", "inline", "forceinline", "noinline"}};
inline constexpr Words<Loop::Form, 4> kLoopWords = {{"for", "while", "do", "goto"}};
inline constexpr Words<Jump::Kind, 2> kJumpWords = {{"break", "continue"}};
inline constexpr Words<ChildLaunch::Stream, 3> kStreamWords = {{"", "fire_and_forget", "tail"}};

}  // namespace warpdiff::text
