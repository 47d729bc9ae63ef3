#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/emit/linkage.h"
#include "runner/compile/nvcc_flag_table.h"

// The compiler flags that a user gives for a file, in nvcc's spelling.
namespace warpdiff {

struct UserFlag {
  enum class Kind : uint8_t {
    kPlain,
    kPath,    // Its value is a full path.
    kSource,  // No name; a further source file, by its full path.
    kObject,  // No name; an object file or a library, by its full path.
  };
  std::string name;  // The short form where nvcc has one, such as "-I" or "-fmad".
  std::string value = {};
  Kind kind = Kind::kPlain;

  // Flag and value as one word, which parse_user_flags reads back.
  [[nodiscard]] std::string word() const;
  // A flag that is not in the table is tried on both compilers.
  [[nodiscard]] FlagFate fate() const;
};

using UserFlags = std::vector<UserFlag>;

// Paths count from the current folder. A list becomes a flag for each item, and an options file the flags in it.
// InputError for a flag that would defeat the comparison, such as -G or -o.
UserFlags parse_user_flags(std::span<const std::string> words);

bool has_flag(const UserFlags& flags, std::string_view name);
std::vector<std::string> words_of(const UserFlags& flags, FlagFate fate);

// Whether the flags leave the compiler free to fuse a product with a sum.
bool allows_fusing(const UserFlags& flags);
bool asks_for_lto(const UserFlags& flags);
// What -Xptxas -O says.
std::optional<int> ptxas_level(const UserFlags& flags);

// What -rdc and -maxrregcount say.
Linkage linkage_from(const UserFlags& flags);

std::vector<std::string> flags_for_nvrtc(const UserFlags& flags);

}  // namespace warpdiff
