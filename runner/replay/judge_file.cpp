#include "runner/replay/judge_file.h"

#include <fmt/format.h>

#include "runner/replay/inquiry.h"

namespace warpdiff {

JudgedFile judge_file(const std::filesystem::path& path, const LaunchFlags& launch, const FileFlags& flags,
                      Harness& harness) {
  JudgedFile main = {open_user_file(path, launch, flags, harness)};
  FileFlags as_main = flags;
  as_main.kind = main.opened.file.kind;
  std::vector<std::string> compiled;
  for (const Arch arch : main.opened.other_targets) {
    JudgedFile other = {open_user_file(path, launch, as_main, harness, arch)};
    other.result = inquire(*other.opened.subject, other.opened.file);
    other.result.title += ", for " + arch.name();
    if (other.result.failure.outcome.verdict != Verdict::kCompiled) return other;
    compiled.push_back(arch.name());
  }
  main.result = inquire(*main.opened.subject, main.opened.file);
  const Arch arch = main.opened.file.harness->testbed().arch;
  if (is_bug(main.result.failure.outcome.verdict) && arch != harness.testbed().arch)
    main.result.title += ", for " + arch.name();
  main.result.details += main.opened.notes;
  if (!compiled.empty())
    main.result.details +=
        fmt::format("This is for {}. It also compiles for {}.\n", arch.name(), fmt::join(compiled, ", "));
  return main;
}

}  // namespace warpdiff
