#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "runner/campaign/progress_line.h"

namespace warpdiff {

// News and progress on stderr: a line that rewrites itself on a terminal, and one now and then in a log. Thread-safe.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  void say(const std::string& news);
  void show(const Progress& progress);

 private:
  void clear_line() const;

  std::mutex mutex_;
  bool is_terminal_;
  std::chrono::steady_clock::time_point last_logged_;
};

}  // namespace warpdiff
