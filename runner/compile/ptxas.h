#pragma once

#include "runner/compile/compiler.h"

namespace warpdiff {

// Both assemble PTX for `arch`. `flags` are ptxas's own. The result holds the PTX too.
CompileResult assemble_with_program(const std::filesystem::path& ptxas, const std::string& ptx, Arch arch,
                                    const std::vector<std::string>& flags);
// NVRTC has a ptxas inside. It takes no debug information, and the PTX gets NVRTC's own .version and .target.
CompileResult assemble_with_nvrtc(Compiler& compiler, const std::string& ptx, const std::vector<std::string>& flags);

// The newest .version that each takes: 900 for 9.0.
int newest_ptx_of_program(const std::filesystem::path& ptxas, Arch arch);
int newest_ptx_of_nvrtc(Compiler& compiler);

}  // namespace warpdiff
