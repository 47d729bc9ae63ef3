#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

// What shells and `man` need to know, all taken from the definitions of the flags.
namespace warpdiff {

std::vector<std::string> command_names(const CLI::App& app);

// With their dashes.
std::vector<std::string> flag_names(const CLI::App& command);

std::string bash_completion(const CLI::App& app);
std::string zsh_completion(const CLI::App& app);
std::string man_page(const CLI::App& app);

}  // namespace warpdiff
