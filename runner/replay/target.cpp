#include "runner/replay/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "corpus/store/campaign_folder.h"
#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/stored_record.h"
#include "generator/input_error.h"
#include "generator/seeds/seed_classes.h"
#include "reports/shell.h"
#include "runner/compile/source_text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

bool is_target(const fs::path& path) {
  return fs::is_directory(path) ? is_finding_folder(path) : has_extension(path, ".wd") || is_user_file(path);
}

// What to do with a file that comes before or after PTX. Empty for any other.
std::string how_to_get_ptx(const fs::path& path) {
  const auto is_among = [&](std::initializer_list<const char*> endings) {
    return std::ranges::any_of(endings, [&](const char* ending) { return has_extension(path, ending); });
  };
  const std::string file = shell_word(path.string());
  const std::string ptx = shell_word(fs::path(path).replace_extension(".ptx").string());
  if (is_among({".cubin", ".fatbin"}))
    return fmt::format(
        "it is compiled already. If it holds PTX, `cuobjdump --extract-ptx all {}` writes that to a file", file);
  if (!is_among({".ll", ".llir", ".bc", ".nvvm", ".ltoir", ".ttir", ".ttgir", ".mlir"})) return "";
  return fmt::format(
      "it is IR, such as LLVM's or NVVM's. Make PTX of it, and replay that:\n"
      "  llc -march=nvptx64 -mcpu=sm_90 {} -o {}\n"
      "The compiler that wrote it gives the very PTX that it used: kernel.asm[\"ptx\"] in Triton, kernel.inspect_asm() "
      "in\n"
      "Numba, XLA_FLAGS=--xla_dump_to=DIR in JAX, and nvvmCompileProgram in libNVVM.",
      file, ptx);
}

const SeedClass* seed_class_named(std::string_view name) {
  const std::span seeds = seed_classes();
  return find_named(seeds, name);
}

// A bare word is more likely a mistyped name than a path.
std::string seed_class_hint(const std::string& word) {
  if (word.find_first_of("./") != std::string::npos) return "";
  std::vector<std::string_view> names;
  for (const SeedClass& seed : seed_classes()) names.push_back(seed.name);
  return fmt::format("; the seed classes are {}", fmt::join(names, ", "));
}

}  // namespace

std::optional<uint64_t> as_seed(const std::string& word) {
  uint64_t seed = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, seed);
  return error == std::errc() && stop == end ? std::optional(seed) : std::nullopt;
}

bool is_user_file(const fs::path& path) {
  return (has_extension(path, ".cu") || has_extension(path, ".ptx")) && !fs::is_directory(path);
}

std::vector<std::string> expand_targets(const std::vector<std::string>& words) {
  std::vector<std::string> targets;
  for (const std::string& word : words) {
    if (as_seed(word) || !fs::is_directory(word) || is_finding_folder(word)) {
      targets.push_back(word);
      continue;
    }
    const bool is_campaign = CampaignFolder::is_campaign(word);
    if (is_campaign) CampaignFolder::open(word, {});  // Refuses a newer format.
    const size_t before = targets.size();
    const fs::path folder = is_campaign ? word / CampaignFolder::folder_of("") : fs::path(word);
    std::ranges::copy_if(entries_of(folder), std::back_inserter(targets), is_target);
    if (targets.size() > before || is_campaign) continue;
    if (seed_class_named(word) == nullptr)
      throw InputError(fmt::format("{}: holds no .wd file, .cu file, .ptx file or finding", word));
    targets.push_back(word);
  }
  return targets;
}

ReplayTarget load_target(const std::string& word, const GenerationOptions& generation) {
  if (const auto seed = as_seed(word)) return ProgramTarget{generate(*seed, generation).program};
  const fs::path path = word;
  if (is_finding_folder(path)) {
    // Without one of its cases, the bug could pass for fixed.
    const Bug bug =
        read_bug(path, [](const std::string& damage) { throw InputError(damage.substr(damage.find(' ') + 1)); });
    ProgramTarget target = {
        read_reduced(path), read_neighbours(path, bug.first().position), bug.first(), {}, bug.status()};
    for (const auto& [id, one] : bug.cases()) target.cases.push_back(one);
    return target;
  }
  if (const SeedClass* seed = seed_class_named(word)) return ProgramTarget{seed->program};
  if (!fs::exists(path)) {
    throw InputError(fmt::format("{}: not a seed number, and no such file or folder{}", word, seed_class_hint(word)));
  }
  if (has_extension(path, ".wd")) return ProgramTarget{read_program(path)};
  if (is_user_file(path)) return FileTarget{path};
  const std::string help = how_to_get_ptx(path);
  throw InputError(fmt::format(
      "{}: {}", word, help.empty() ? "expected a .wd file, a .cu file, a .ptx file or a finding's folder" : help));
}

}  // namespace warpdiff
