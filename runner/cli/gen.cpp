#include <fmt/format.h>

#include <climits>
#include <iostream>

#include "corpus/store/files.h"
#include "generator/emit/emit.h"
#include "generator/input_error.h"
#include "generator/text/text.h"
#include "runner/cli/setup.h"
#include "runner/replay/launch_comment.h"

namespace warpdiff {
namespace {

void require_known(Arch arch) {
  const Toolkit every_release = {.version = INT_MAX,
                                 .archs = {70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121}};
  if (every_release.supports(arch)) return;
  throw InputError(
      fmt::format("--arch: no GPU is called {}; for one that is newer than this warpdiff, add --toolkit", arch.name()));
}

}  // namespace

ExitStatus gen_command(const Flags& flags) {
  if (flags.count > 1 && flags.output.empty()) throw InputError("--count needs -o DIR to write the programs to");
  if (flags.count - 1 > UINT64_MAX - flags.seed.value_or(0)) throw InputError("--count goes past the last seed");
  // Nothing of this machine counts unless it is named: a seed means the same everywhere.
  Target target = kDefaultTarget;
  const Arch arch = flags.arch.empty() ? kDefaultTarget.arch : parse_arch(flags.arch);
  target.set_arch(arch);
  if (flags.toolkits.empty()) {
    require_known(arch);
  } else {
    target = equip({.arch = arch}, toolkit_from(flags)).target();
  }
  const GenerationOptions options = generation_options(flags.profile, flags.features, target, flags.size);
  for (uint64_t offset = 0; offset < flags.count; ++offset) {
    const uint64_t seed = flags.seed.value_or(0) + offset;
    const Program program = generate(seed, options).program;
    const std::string text = flags.format == "wd" ? print(program) : emit(program) + launch_comment(program);
    if (flags.output.empty()) {
      std::cout << text;
    } else {
      write_file(std::filesystem::path(flags.output) / fmt::format("{}.{}", seed, flags.format), text);
    }
  }
  return kNoFinding;
}

}  // namespace warpdiff
