#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runner/compile/compile_job.h"

namespace warpdiff {

// A request for a user's kernel-only .cu file, with stand-ins for the usual host headers, and with the file's folder
// and the toolkit's headers on the include path, before and after what the user's `flags` add. The caller sets the
// mode. InputError if the file cannot be read.
CompileRequest read_kernel_file(const std::filesystem::path& file,
                                const std::vector<std::filesystem::path>& toolkit_folders,
                                const std::vector<std::string>& flags = {});

}  // namespace warpdiff
