#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

// Unoptimised PTX calls a function for each intrinsic and helper, and ptxas looks through no call. This puts the bodies
// in the place of the calls, and drops the functions that are left unused. It leaves calls of those that are `kept`,
// that recurse, that have memory of their own, or that take or give a struct.
std::string inline_calls(std::string_view ptx, const std::vector<std::string>& kept = {});

// The functions that a source declares __noinline__, of which PTX has no record.
std::vector<std::string> noinline_names(std::string_view source);

}  // namespace warpdiff
