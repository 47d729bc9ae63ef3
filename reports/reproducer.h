#pragma once

#include <string>
#include <vector>

#include "corpus/record/announcement.h"
#include "generator/launch/launch.h"
#include "reports/library_bindings.h"

// Programs that show a bug with nothing of warpdiff. Only the first needs nvcc.
namespace warpdiff {

// Their exit statuses, besides 0 for the right answer.
inline constexpr int kReproWrongValue = 1;
inline constexpr int kReproCudaError = 2;

// Whether the host must give each thread kStackBytes.
bool needs_stack(const Program& program);

// The device code with a main that launches it and checks every output.
std::string nvcc_reproducer(const Dossier& finding, const Outputs& expected);

// A host program that loads kernel.cubin, and does the same.
std::string cubin_reproducer(const Dossier& finding, const Outputs& expected);

// The flags for each step that is taken, in this order. Without the first, it starts from kernel.ptx.
struct NvrtcRecipe {
  std::vector<std::string> compiler = {};
  std::vector<std::string> assembler = {};
  std::vector<std::string> linker = {};
  std::vector<std::string> second_file = {};  // For the compiler, if the linker takes two files.
  LibraryNames libraries = {};
};

// A host program that builds kernel.cu with NVRTC and, unless compiling is what fails, does the same.
std::string nvrtc_reproducer(const Dossier& finding, const Outputs& expected, const NvrtcRecipe& recipe);

}  // namespace warpdiff
