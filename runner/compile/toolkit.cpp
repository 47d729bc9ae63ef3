#include "runner/compile/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <set>

#include "generator/input_error.h"
#include "runner/compile/compile_worker.h"
#include "runner/machine_error.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestToolkit = 1200;

// The last name comes first, which is mostly the newest version. A missing or unreadable folder has no entries.
std::vector<fs::path> entries_starting_with(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix) && entry.exists(ignored)) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, std::greater{});
  return entries;
}

std::optional<fs::path> library_under(const fs::path& root) {
  for (const char* folder : {"lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib",
                             "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "."}) {
    const std::vector<fs::path> libraries = entries_starting_with(root / folder, "libnvrtc.so");
    if (!libraries.empty()) return canonical(libraries.front());
  }
  return std::nullopt;
}

fs::path root_of(const fs::path& library) {
  fs::path folder = library.parent_path();
  if (folder.filename().string().ends_with("-linux-gnu")) folder = folder.parent_path();
  if (folder.filename() == "lib" || folder.filename() == "lib64") folder = folder.parent_path();
  if (folder.parent_path().filename() == "targets") folder = folder.parent_path().parent_path();
  return folder;
}

// nvrtcVersion lacks the third number. It ends the library's name, but for Python's wheels, where only the banner of
// its PTX has it.
std::string release_of(const Toolkit& toolkit) {
  const std::string series = toolkit.name() + '.';
  const auto after = [&](std::string_view text, const std::string& lead) -> std::string {
    const size_t found = text.find(lead + series);
    if (found == std::string_view::npos) return "";
    text.remove_prefix(found + lead.size());
    return std::string(text.substr(0, text.find_first_not_of("0123456789", series.size())));
  };
  std::string release = after(toolkit.nvrtc.filename().string(), ".so.");
  std::ifstream library(toolkit.nvrtc, std::ios::binary);
  for (std::string text; release.empty() && std::getline(library, text, ',');)
    release = text.starts_with(" V") ? after(text, " V") : "";
  return release;
}

Toolkit load(const fs::path& library) {
  Worker worker(kCompileRole, library);
  auto greeting = worker.channel().receive(kWorkerStartLimit);
  if (!greeting) throw InputError(fmt::format("cannot load NVRTC: {}", why_it_stopped(worker.finish())));
  auto [file, version, archs] = greeting->next<NvrtcDescription>();
  Toolkit toolkit = {.nvrtc = file, .root = root_of(file), .version = version, .archs = std::move(archs)};
  if (version < kOldestToolkit) {
    throw InputError(fmt::format("{} is NVRTC {}; warpdiff needs 12.0 or newer", file, toolkit.name()));
  }
  toolkit.release = release_of(toolkit);
  return toolkit;
}

std::optional<fs::path> path_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// Full paths, and bare names for the loader to look up.
std::vector<fs::path> candidate_libraries() {
  std::vector<fs::path> libraries;
  const auto add_root = [&](const std::optional<fs::path>& root) {
    if (const auto library = root ? library_under(*root) : std::nullopt) libraries.push_back(*library);
  };
  add_root(path_in("CUDA_HOME"));
  add_root(path_in("CUDA_PATH"));
  if (const auto nvcc = find_on_path("nvcc")) add_root(canonical(*nvcc).parent_path().parent_path());
  add_root("/usr/local/cuda");
  std::ranges::for_each(entries_starting_with("/usr/local", "cuda-"), add_root);
  add_root(path_in("CONDA_PREFIX"));
  add_root("/usr");
  libraries.insert(libraries.end(), {"libnvrtc.so.13", "libnvrtc.so.12"});
  const fs::path cache = path_in("XDG_CACHE_HOME").value_or(path_in("HOME").value_or("/") / ".cache");
  std::ranges::for_each(entries_starting_with(cache / "warpdiff", "nvrtc-"), add_root);
  return libraries;
}

struct Search {
  std::vector<Toolkit> toolkits;
  std::string problems;  // With libraries that are there but cannot be used.
};

Search search_for_toolkits(size_t wanted) {
  Search search;
  std::set<fs::path> seen;
  for (const fs::path& library : candidate_libraries()) {
    if (search.toolkits.size() == wanted) break;
    if (!seen.insert(library).second) continue;
    try {
      Toolkit toolkit = load(library);
      if (library.is_absolute() || seen.insert(toolkit.nvrtc).second) search.toolkits.push_back(std::move(toolkit));
    } catch (const InputError& error) {
      if (library.is_absolute()) search.problems += fmt::format("\n{}", error.what());
    }
  }
  return search;
}

}  // namespace

std::string Toolkit::name() const { return fmt::format("{}.{}", version / 100, version % 100); }

bool Toolkit::supports(Arch arch) const {
  const bool has_suffix = arch.suffix == 0 || (arch.suffix == 'a' && arch.number >= 90) ||
                          (arch.suffix == 'f' && arch.number >= 100 && version >= 1209);
  return has_suffix && std::ranges::count(archs, arch.number) > 0;
}

void Toolkit::require(Arch arch) const {
  if (supports(arch)) return;
  const char* suffixes = "; the suffix a is from sm_90 on, and f from sm_100 and NVRTC 12.9 on";
  throw InputError(fmt::format("NVRTC {} cannot build for {}; it has sm_{}{}", name(), arch.name(),
                               fmt::join(archs, ", sm_"), arch.suffix == 0 ? "" : suffixes));
}

std::optional<fs::path> Toolkit::tool(std::string_view program) const {
  fs::path file = root / "bin" / program;
  if (!is_regular_file(file)) return std::nullopt;
  return file;
}

fs::path Toolkit::linker() const { return nvrtc.parent_path() / fmt::format("libnvJitLink.so.{}", version / 100); }

bool Toolkit::has_device_runtime() const {
  return has_linker() && exists(linker().replace_filename(kDeviceRuntimeFile));
}

bool Toolkit::has_linker() const {
  if (!exists(linker())) return false;
  // The file behind the link is named like libnvJitLink.so.13.0.88.
  const std::string name = canonical(linker()).filename();
  const std::string series = linker().filename().string() + '.';
  return !name.starts_with(series) || std::strtol(name.c_str() + series.size(), nullptr, 10) >= version % 100;
}

bool Toolkit::has_headers() const {
  const std::vector<fs::path> folders = include_folders();
  return !folders.empty() && exists(folders.back() / "cub") && exists(folders.front() / "cooperative_groups.h");
}

std::vector<fs::path> Toolkit::include_folders() const {
  for (const fs::path& folder : {root / "include", nvrtc.parent_path().parent_path() / "include"}) {
    if (!exists(folder / "cuda_runtime.h")) continue;
    if (exists(folder / "cccl")) return {folder, folder / "cccl"};
    return {folder};
  }
  return {};
}

Toolkit open_toolkit(const fs::path& root_or_library) {
  std::error_code error;
  const fs::path path = canonical(root_or_library, error);
  if (error) throw InputError(fmt::format("no toolkit at {}: {}", root_or_library.string(), error.message()));
  if (!is_directory(path)) return load(path);
  if (const auto library = library_under(path)) return load(*library);
  throw InputError(fmt::format("no toolkit at {}: no libnvrtc.so in it, or in its lib or lib64", path.string()));
}

std::vector<Toolkit> find_toolkits() { return search_for_toolkits(SIZE_MAX).toolkits; }

Toolkit default_toolkit() {
  const Search search = search_for_toolkits(1);
  if (!search.toolkits.empty()) return search.toolkits.front();
  throw MachineError(
      "found no NVRTC (libnvrtc.so, 12.0 or newer). Install the CUDA toolkit, or only NVRTC with `scripts/fetch-nvrtc "
      "latest` or `conda install -c conda-forge cuda-nvrtc`. If it is installed, pass --toolkit PATH or set "
      "CUDA_HOME." +
      search.problems);
}

}  // namespace warpdiff
