#include "runner/compile/toolkit_search.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

#include "runner/process/run_program.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

// The last name comes first, which is mostly the newest version. A missing or unreadable folder has no entries.
Paths entries_starting_with(const fs::path& folder, std::string_view prefix) {
  Paths entries;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix) && entry.exists(ignored)) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, std::greater{});
  return entries;
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

Paths paths_in(const char* variable) {
  Paths paths;
  std::istringstream list(std::getenv(variable) == nullptr ? "" : std::getenv(variable));
  for (std::string path; std::getline(list, path, ':');) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

fs::path home_folder() { return paths_in("HOME").empty() ? "/" : paths_in("HOME").front(); }

Paths installed_roots() {
  Paths roots = paths_in("CUDA_HOME");
  append(roots, paths_in("CUDA_PATH"));
  if (const auto nvcc = find_on_path("nvcc")) roots.push_back(canonical(*nvcc).parent_path().parent_path());
  roots.emplace_back("/usr/local/cuda");
  append(roots, entries_starting_with("/usr/local", "cuda-"));
  append(roots, paths_in("CONDA_PREFIX"));
  roots.emplace_back("/usr");
  return roots;
}

Paths conda_environments() {
  Paths bases = paths_in("MAMBA_ROOT_PREFIX");
  for (const fs::path& program : paths_in("CONDA_EXE")) bases.push_back(program.parent_path().parent_path());
  for (const char* name : {".conda", "miniforge3", "miniconda3", "anaconda3", "mambaforge", "micromamba"})
    bases.push_back(home_folder() / name);
  Paths environments;
  std::ifstream known(home_folder() / ".conda/environments.txt");
  for (std::string line; std::getline(known, line);) environments.emplace_back(line);
  for (const fs::path& base : bases) {
    environments.push_back(base);
    append(environments, entries_starting_with(base / "envs", ""));
  }
  return environments;
}

// CUDA 13 puts all its wheels into nvidia/cu13, and CUDA 12 each into a folder of its own.
Paths wheel_roots(const Paths& environments) {
  Paths prefixes = paths_in("VIRTUAL_ENV");
  append(prefixes, paths_in("CONDA_PREFIX"));
  if (const auto python = find_on_path("python3")) prefixes.push_back(python->parent_path().parent_path());
  append(prefixes, {home_folder() / ".local", "/usr/local", "/usr"});
  append(prefixes, environments);
  Paths sites = paths_in("PYTHONPATH");
  for (const fs::path& prefix : prefixes) {
    for (const fs::path& python : entries_starting_with(prefix / "lib", "python3"))
      append(sites, {python / "site-packages", python / "dist-packages"});
  }
  Paths roots;
  for (const fs::path& site : sites) {
    append(roots, entries_starting_with(site / "nvidia", "cu1"));
    roots.push_back(site / "nvidia/cuda_nvrtc");
  }
  return roots;
}

Paths further_roots() {
  const fs::path cache =
      paths_in("XDG_CACHE_HOME").empty() ? home_folder() / ".cache" : paths_in("XDG_CACHE_HOME").front();
  Paths roots = entries_starting_with(cache / "warpdiff", "nvrtc-");
  const Paths environments = conda_environments();
  append(roots, wheel_roots(environments));
  append(roots, environments);
  return roots;
}

int version_of_headers(const fs::path& folder) {
  std::ifstream header(folder / "cuda_runtime_api.h");
  int version = 0;
  for (std::string line; version == 0 && std::getline(header, line);)
    std::sscanf(line.c_str(), "#define CUDART_VERSION %d", &version);
  return version / 1000 * 100 + version % 1000 / 10;
}

}  // namespace

std::optional<fs::path> nvrtc_under(const fs::path& root) {
  for (const char* folder : {"lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib",
                             "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "."}) {
    const Paths libraries = entries_starting_with(root / folder, "libnvrtc.so");
    if (!libraries.empty()) return canonical(libraries.front());
  }
  return std::nullopt;
}

Paths candidate_nvrtcs() {
  Paths libraries;
  const auto add_root = [&](const fs::path& root) {
    if (const auto library = nvrtc_under(root)) libraries.push_back(*library);
  };
  std::ranges::for_each(installed_roots(), add_root);
  append(libraries, {"libnvrtc.so.13", "libnvrtc.so.12"});
  std::ranges::for_each(further_roots(), add_root);
  return libraries;
}

Paths include_folders_under(const fs::path& root) {
  const bool is_wheel = root.filename() == "cuda_nvrtc";
  for (const char* name : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
    const fs::path folder = (is_wheel ? root.parent_path() / "cuda_runtime" : root) / name;
    if (!is_there(folder / "cuda_runtime.h")) continue;
    Paths folders = {folder, folder / "cccl"};
    if (is_wheel) append(folders, {root.parent_path() / "cuda_nvcc/include", root.parent_path() / "cuda_cccl/include"});
    std::erase_if(folders, std::not_fn(is_there));
    return folders;
  }
  return {};
}

std::vector<HeaderSet> header_sets_near(int version) {
  Paths roots = installed_roots();
  append(roots, further_roots());
  std::vector<HeaderSet> sets;
  for (const fs::path& root : roots) {
    Paths folders = include_folders_under(root);
    for (fs::path& folder : folders) folder = canonical(folder);
    if (folders.empty() || std::ranges::count(sets, folders, &HeaderSet::folders) > 0) continue;
    sets.push_back({version_of_headers(folders.front()), std::move(folders)});
  }
  // Newer headers may use what an older compiler lacks.
  std::ranges::stable_sort(
      sets, {}, [&](const HeaderSet& set) { return std::pair(std::abs(set.version - version), set.version); });
  return sets;
}

}  // namespace warpdiff
