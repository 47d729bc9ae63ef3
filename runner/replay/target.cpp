#include "runner/replay/target.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

#include "corpus/store/campaign_folder.h"
#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/stored_record.h"
#include "generator/input_error.h"
#include "generator/seeds/seed_classes.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

bool is_program_file(const fs::path& path) { return strcasecmp(path.extension().c_str(), ".wd") == 0; }

bool is_target(const fs::path& path) {
  return fs::is_directory(path) ? is_finding_folder(path) : is_program_file(path) || path.extension() == ".cu";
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
      throw InputError(fmt::format("{}: holds no .wd file, .cu file or finding", word));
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
  if (is_program_file(path)) return ProgramTarget{read_program(path)};
  if (path.extension() == ".cu") return KernelFileTarget{path};
  throw InputError(fmt::format("{}: expected a .wd file, a .cu file or a finding's folder", word));
}

}  // namespace warpdiff
