#pragma once

#include <CLI/CLI.hpp>

#include "runner/cli/commands.h"

namespace warpdiff {

using CommandFunction = ExitStatus (*)(const Flags&);

// Once `app` has parsed a command line, `flags` holds what was typed and `chosen` the command.
void define_commands(CLI::App& app, Flags& flags, CommandFunction& chosen);

}  // namespace warpdiff
