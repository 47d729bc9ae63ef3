#include "runner/compile/file_targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "generator/input_error.h"
#include "runner/ptx/listing.h"

namespace warpdiff {
namespace {

// Nothing for a word that names none, such as "code".
std::optional<AskedTarget> target_named(std::string_view word) {
  Arch arch;
  std::sscanf(std::string(word).c_str(), "%*[a-z]_%3d%c", &arch.number, &arch.suffix);
  const bool is_virtual = word == arch.virtual_name();
  if (!is_virtual && word != arch.name() && word != "lto" + arch.name().substr(2)) return std::nullopt;
  return AskedTarget{arch, is_virtual};
}

// Empty if it is malformed.
std::vector<AskedTarget> targets_of(const UserFlag& flag, const Toolkit& toolkit, Arch native) {
  std::vector<AskedTarget> targets;
  if (flag.value == "native") return {{native}};
  if (flag.value == "all" || flag.value == "all-major") {
    for (const int arch : toolkit.archs) {
      if (flag.value == "all" || arch % 10 == 0 || targets.empty())
        targets.push_back({arch, arch == toolkit.archs.back()});
    }
    return targets;
  }
  const size_t code = flag.name == "-gencode" ? flag.value.find("code=") : 0;
  const std::string_view list = std::string_view(flag.value).substr(std::min(code, flag.value.size()));
  for (const std::string_view word : ptx_words(list.substr(0, list.find("arch=")))) {
    const std::optional<AskedTarget> target = target_named(word);
    if (!target && word != "code") return {};
    if (target) targets.push_back({target->arch, target->keeps_ptx || flag.name == "-arch"});
  }
  return targets;
}

}  // namespace

bool AskedTarget::can_be_assembled_for(Arch later) const {
  return keeps_ptx && (arch.suffix == 0 ? later.number >= arch.number : runs_on(arch, later.number));
}

std::vector<AskedTarget> targets_asked_for(const UserFlags& flags, const Toolkit& toolkit, Arch native) {
  std::map<Arch, bool> keeps_ptx;
  for (const UserFlag& flag : flags) {
    // Beside -code, -arch only says which PTX is made on the way.
    if (flag.fate() != FlagFate::kTarget || (flag.name == "-arch" && has_flag(flags, "-code"))) continue;
    const std::vector<AskedTarget> named = targets_of(flag, toolkit, native);
    if (named.empty()) throw InputError(fmt::format("the compiler flag {} names no architecture", flag.word()));
    for (const AskedTarget& target : named) keeps_ptx[target.arch] |= target.keeps_ptx;
  }
  std::vector<AskedTarget> targets;
  targets.reserve(keeps_ptx.size());
  for (const auto& [arch, keeps] : keeps_ptx) targets.push_back({arch, keeps});
  return targets;
}

bool runs_on(Arch arch, int gpu_arch) {
  return arch.suffix == 'a' ? gpu_arch == arch.number : gpu_arch / 10 == arch.number / 10 && gpu_arch >= arch.number;
}

}  // namespace warpdiff
