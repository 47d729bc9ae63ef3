#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runner/process/descriptor.h"
#include "runner/process/run_program.h"

namespace warpdiff {

struct ChildOptions {
  std::filesystem::path program = {};  // Instead of argv[0].
  std::filesystem::path folder = {};
  std::vector<int> descriptors = {};  // Become its descriptors 1, 2, 3 and so on. It inherits no others.
  std::vector<int> blocked_signals = {};
  std::vector<std::string> environment = {};  // NAME=VALUE, over this process's own.
};

// A process in a group of its own, out of the terminal's reach, that dumps no core. The whole group is killed when this
// object is destroyed, or when this process dies in any way.
class Child {
 public:
  Child(const std::vector<std::string>& argv, const ChildOptions& options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }

  // Waits for it to end, and kills it at the timeout or once `must_stop` holds. Call once. Fills in no output.
  ProgramResult finish(std::chrono::milliseconds timeout, const std::function<bool()>& must_stop = {});

 private:
  [[nodiscard]] bool has_ended() const;
  int kill_and_reap();

  pid_t pid_ = -1;
  Descriptor lifeline_;
};

}  // namespace warpdiff
