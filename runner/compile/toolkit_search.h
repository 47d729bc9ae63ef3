#pragma once

#include <filesystem>
#include <optional>
#include <vector>

// Where toolkits lie. Nothing here loads one.
namespace warpdiff {

std::optional<std::filesystem::path> nvrtc_under(const std::filesystem::path& root);

// Full paths, and bare names for the loader to look up, in order of preference: CUDA_HOME, CUDA_PATH, nvcc on PATH,
// /usr/local/cuda*, CONDA_PREFIX, the distribution's, the loader's, those that scripts/fetch-nvrtc put in the user's
// cache, Python's wheels, and other conda environments.
std::vector<std::filesystem::path> candidate_nvrtcs();

// The folders with CUDA's headers under a root. Empty if there are none.
std::vector<std::filesystem::path> include_folders_under(const std::filesystem::path& root);

struct HeaderSet {
  int version = 0;  // 1204 for 12.4.
  std::vector<std::filesystem::path> folders;
};

// Those of all toolkits on this machine, the nearest to that version first.
std::vector<HeaderSet> header_sets_near(int version);

}  // namespace warpdiff
