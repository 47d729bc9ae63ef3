#include "generator/seeds/seed_classes.h"

#include "generator/embedded.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

constexpr std::string_view kFolder = "seeds/";
constexpr std::string_view kFile = "/program.wd";

std::vector<SeedClass> parse_seeds() {
  std::vector<SeedClass> seeds;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with(kFolder) || !path.ends_with(kFile)) continue;
    seeds.push_back({path.substr(kFolder.size(), path.size() - kFolder.size() - kFile.size()), parse(text, path)});
  }
  return seeds;
}

}  // namespace

std::span<const SeedClass> seed_classes() {
  static const std::vector<SeedClass> kSeeds = parse_seeds();
  return kSeeds;
}

}  // namespace warpdiff
