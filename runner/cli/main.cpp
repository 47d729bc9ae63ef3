#include "runner/cli/command_line.h"

// Alone in its unit, so that a new commit recompiles nothing else.
int main(int argc, char** argv) { return warpdiff::run_command_line(argc, argv, WARPDIFF_VERSION); }
