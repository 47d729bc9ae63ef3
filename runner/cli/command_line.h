#pragma once

namespace warpdiff {

// The whole program. Returns its exit status.
int run_command_line(int argc, char** argv, const char* version);

}  // namespace warpdiff
