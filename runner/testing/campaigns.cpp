#include "runner/testing/campaigns.h"

#include <csignal>
#include <thread>

#include "corpus/store/files.h"

namespace warpdiff {
namespace {

Child start(std::vector<std::string> arguments, const ScratchFolder& temporary, std::vector<int> descriptors) {
  const ScopedVariable variable("TMPDIR", temporary.path());
  arguments.insert(arguments.begin(), built_file("warpdiff"));
  return {arguments, {.descriptors = std::move(descriptors)}};
}

}  // namespace

bool comes_true(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

Background::Background(std::vector<std::string> arguments)
    : child_(start(std::move(arguments), temporary_, {output_.get(), errors_.get()})) {}

std::vector<pid_t> Background::descendants() const {
  std::vector<pid_t> found;
  for (const std::filesystem::path& process : entries_of("/proc")) {
    const std::string name = process.filename();
    if (std::isdigit(name.front()) == 0 || std::stoi(name) == pid()) continue;
    if (file_text(process / "environ").find("TMPDIR=" + temporary_.path().string()) != std::string::npos) {
      found.push_back(std::stoi(name));
    }
  }
  return found;
}

ProgramResult Background::finish(int signal) {
  kill(pid(), signal);
  ProgramResult result = child_.finish(std::chrono::minutes(2));
  result.output = contents_of(output_);
  result.errors = errors();
  return result;
}

std::vector<std::string> on_fake_compiler(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--toolkit", FakeNvrtc::library(), "--compile-only", "--builds=O3", "--jobs=1"});
  return arguments;
}

}  // namespace warpdiff
