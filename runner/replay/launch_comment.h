#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "generator/ir/program.h"
#include "runner/replay/file_flags.h"

// Device code alone does not say how to launch it, so the files that warpdiff writes say so in a comment.
namespace warpdiff {

// Empty for a program without outputs, whose launches could not be compared.
std::string launch_comment(const Program& program);

std::string launch_comment(const LaunchFlags& launch);

// What the source's comment says, if it has one. InputError if that is malformed.
std::optional<LaunchFlags> read_launch_comment(std::string_view source);

}  // namespace warpdiff
