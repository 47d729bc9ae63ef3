#pragma once

#include <span>
#include <string>
#include <vector>

#include "generator/emit/linkage.h"

// The compiler flags that a user gives for a .cu file, in nvcc's spelling.
namespace warpdiff {

struct UserFlag {
  enum class Kind : uint8_t {
    kPlain,
    kPath,    // Its value is a full path.
    kSource,  // No name; a further source file, by its full path.
    kObject,  // No name; an object file or a library, by its full path.
  };
  std::string name;  // The short form where the flag is one that warpdiff looks at, such as "-I" or "-fmad".
  std::string value = {};
  Kind kind = Kind::kPlain;

  // Flag and value as one word, which parse_user_flags reads back.
  [[nodiscard]] std::string word() const;
};

using UserFlags = std::vector<UserFlag>;

// Paths count from the current folder. InputError for a flag that would defeat the comparison, such as -G or -o.
UserFlags parse_user_flags(std::span<const std::string> words);

bool has_flag(const UserFlags& flags, std::string_view name);

// Whether the flags leave the compiler free to fuse a product with a sum.
bool allows_fusing(const UserFlags& flags);

// What -rdc and -maxrregcount say.
Linkage linkage_from(const UserFlags& flags);

// Whether it reaches the compiler through `allows_fusing` or `linkage_from`, and so is not to be passed on.
bool is_part_of_build(const UserFlag& flag);

// Without those, and without the ones that only concern host code.
std::vector<std::string> flags_for_nvrtc(const UserFlags& flags);

}  // namespace warpdiff
