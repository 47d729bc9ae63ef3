#pragma once

#include <string_view>
#include <vector>

#include "generator/ir/program.h"

// One source stands for two files: compiled with -DPART=1 and -DPART=2 it gives one each, and without, the whole.
namespace warpdiff {

inline constexpr std::string_view kFirstFileFlag = "-DPART=1";
inline constexpr std::string_view kSecondFileFlag = "-DPART=2";
// Every such source has this line, around what the second file lacks.
inline constexpr std::string_view kUnlessSecondFile = "#if PART != 2\n";

// For each of the program's functions, whether the second file defines it.
std::vector<bool> functions_in_second_file(const Program& program);

}  // namespace warpdiff
