#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

// InputError, naming the file and the cause, if it cannot be read or is larger than any that warpdiff takes.
std::string read_file(const std::filesystem::path& file);
Program read_program(const std::filesystem::path& file);

// Makes the folders, writes under a temporary name and renames, so that no reader ever sees half a file.
// Throws std::filesystem::filesystem_error.
void write_file(const std::filesystem::path& file, std::string_view contents);

// What a folder holds, sorted, without hidden and temporary names. Empty if there is no such folder.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// A hidden name beside `path` that no other thread, process or machine uses.
std::filesystem::path temporary_beside(const std::filesystem::path& path);

}  // namespace warpdiff
