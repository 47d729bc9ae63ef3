#include "runner/campaign/finding_hook.h"

#include <fmt/format.h>

#include "runner/process/run_program.h"

namespace warpdiff {
namespace {

constexpr std::chrono::minutes kLongestCommand(10);
constexpr size_t kLongestOutput = 4096;

}  // namespace

void FindingHook::start(const std::filesystem::path& finding) {
  if (command_.empty()) return;
  const std::scoped_lock lock(mutex_);
  running_.push_back(std::async(std::launch::async, [this, finding] { run(finding); }));
}

bool FindingHook::is_running() {
  const std::scoped_lock lock(mutex_);
  running_.remove_if(
      [](const auto& run) { return run.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  return !running_.empty();
}

void FindingHook::run(const std::filesystem::path& finding) {
  std::string trouble;
  try {
    const ProgramResult result =
        run_program({"/bin/sh", "-c", command_ + " \"$@\"", "sh", absolute(finding)}, {}, kLongestCommand);
    std::string output = result.output.substr(0, kLongestOutput);
    if (output.ends_with('\n')) output.pop_back();
    if (!output.empty()) console_.say(output);
    if (!result.succeeded()) trouble = how_it_ended(result);
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  if (!trouble.empty())
    console_.say(fmt::format("--on-finding failed for {}: {}", finding.filename().string(), trouble));
}

}  // namespace warpdiff
