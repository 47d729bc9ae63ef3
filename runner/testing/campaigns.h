#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runner/process/child.h"
#include "runner/testing/command.h"

namespace warpdiff {

// Waits far longer than anything should take.
bool comes_true(const std::function<bool()>& condition);

// The built program, running in the background.
class Background {
 public:
  explicit Background(std::vector<std::string> arguments);

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  [[nodiscard]] std::string errors() const { return contents_of(errors_); }
  // All that it started, directly or not, and that still runs. Also works once it is dead.
  [[nodiscard]] std::vector<pid_t> descendants() const;

  // Sends the signal, unless that is 0, and waits for the end.
  ProgramResult finish(int signal = 0);

 private:
  ScratchFolder temporary_;  // Its TMPDIR, by which its descendants are known.
  Descriptor output_ = memory_file();
  Descriptor errors_ = memory_file();
  Child child_;
};

// The arguments, and those that make a run use one core and only the scripted compiler.
std::vector<std::string> on_fake_compiler(std::vector<std::string> arguments);

}  // namespace warpdiff
