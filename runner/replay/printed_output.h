#pragma once

#include "runner/replay/file_subject.h"

// Comparing what a whole program prints. Device threads print in any order, so the order of lines never counts.
namespace warpdiff {

// Sorted, without those that hold one of the `ignored` texts. Lines of stderr are marked as such.
std::vector<std::string> printed_lines(const ProgramResult& ending, std::span<const std::string> ignored);

// Shows the first lines that only one side has. Nothing if there are none.
std::optional<Difference> difference_in_lines(const std::vector<std::string>& first, std::string_view first_name,
                                              const std::vector<std::string>& second, std::string_view second_name);

// The last few lines, fit for a terminal.
std::string last_lines(const ProgramResult& ending);

}  // namespace warpdiff
