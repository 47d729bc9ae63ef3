#include "runner/cli/each_target.h"
#include "runner/cli/replay_suite.h"
#include "runner/cli/setup.h"

namespace warpdiff {

ExitStatus replay_command(const Flags& flags) {
  if (asks_for_suite(flags)) return replay_suite_command(flags);
  const std::vector<std::string> targets = expand_targets(flags.targets);
  const FileFlags file_flags = file_flags_from(flags, targets.size());
  const std::vector<Testbed> testbeds = testbeds_for_targets(flags, targets);
  const GenerationOptions generation =
      generation_options(flags.profile, flags.features, testbeds.front().target(), flags.size);
  return for_each_target(targets, flags, testbeds, [&](const std::string& target, Harness& harness) {
    return TargetResult{replay(load_target(target, generation), flags.launch, harness, file_flags)};
  });
}

}  // namespace warpdiff
