#include "runner/compile/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>

#include "generator/input_error.h"
#include "runner/compile/compile_worker.h"
#include "runner/compile/toolkit_search.h"
#include "runner/machine_error.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestToolkit = 1200;

fs::path root_of(const fs::path& library) {
  fs::path folder = library.parent_path();
  if (folder.filename().string().ends_with("-linux-gnu")) folder = folder.parent_path();
  if (folder.filename() == "lib" || folder.filename() == "lib64" || folder.filename() == "bin")
    folder = folder.parent_path();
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

// It says "release 12.8, V12.8.93", and its help lists the architectures.
Toolkit load_ptxas(const fs::path& program) {
  const auto ask = [&](const char* flag) { return run_program({program, flag}, "/", kWorkerStartLimit).output; };
  Toolkit toolkit = {.root = root_of(program), .lone_ptxas = program};
  const std::string banner = ask("--version");
  std::array<int, 3> release = {};
  const char* numbers = banner.c_str() + std::min(banner.find(", V"), banner.size());
  if (!banner.starts_with("ptxas") ||
      std::sscanf(numbers, ", V%d.%d.%d", release.data(), &release[1], &release[2]) != 3)
    throw InputError(fmt::format("{} is not NVIDIA's ptxas", program.string()));
  toolkit.version = release[0] * 100 + release[1];
  toolkit.release = fmt::to_string(fmt::join(release, "."));
  const std::string help = ask("--help");
  std::set<int> archs;
  for (size_t at = 0; (at = help.find("'sm_", at + 1)) != std::string::npos;) archs.insert(std::atoi(&help[at + 4]));
  toolkit.archs.assign(archs.begin(), archs.end());
  return toolkit;
}

struct Search {
  std::vector<Toolkit> toolkits;
  std::string problems;  // With libraries that are there but cannot be used.
};

Search search_for_toolkits(size_t wanted) {
  Search search;
  std::set<fs::path> seen;
  for (const fs::path& library : candidate_nvrtcs()) {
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
  throw InputError(fmt::format("{} {} cannot build for {}; it has sm_{}{}", lone_ptxas.empty() ? "NVRTC" : "ptxas",
                               name(), arch.name(), fmt::join(archs, ", sm_"), arch.suffix == 0 ? "" : suffixes));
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

std::vector<fs::path> Toolkit::include_folders() const { return include_folders_under(root); }

Toolkit open_toolkit(const fs::path& root_or_library) {
  std::error_code error;
  const fs::path path = canonical(root_or_library, error);
  if (error) throw InputError(fmt::format("no toolkit at {}: {}", root_or_library.string(), error.message()));
  if (path.filename().string().starts_with("ptxas") && !is_directory(path))
    throw InputError(fmt::format("{} takes only PTX files, in replay, bisect and reduce", path.string()));
  if (!is_directory(path)) return load(path);
  if (const auto library = nvrtc_under(path)) return load(*library);
  throw InputError(fmt::format("no toolkit at {}: no libnvrtc.so in it, or in its lib or lib64", path.string()));
}

Toolkit open_toolkit_or_ptxas(const fs::path& path) {
  std::error_code ignored;
  const fs::path program = is_directory(path, ignored) && !nvrtc_under(path) ? path / "bin/ptxas" : path;
  const bool is_ptxas = program.filename().string().starts_with("ptxas") && is_regular_file(program, ignored);
  return is_ptxas ? load_ptxas(canonical(program)) : open_toolkit(path);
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
