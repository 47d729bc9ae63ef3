#pragma once

#include <filesystem>
#include <future>
#include <list>
#include <mutex>
#include <string>

#include "runner/campaign/console.h"

namespace warpdiff {

// Runs the user's --on-finding command in the background. Whatever it does only makes news. Thread-safe.
class FindingHook {
 public:
  // An empty command is none.
  FindingHook(std::string command, Console& console) : command_(std::move(command)), console_(console) {}

  void start(const std::filesystem::path& finding);

  // The destructor waits for those that are.
  [[nodiscard]] bool is_running();

 private:
  void run(const std::filesystem::path& finding);

  std::string command_;
  Console& console_;
  std::mutex mutex_;
  std::list<std::future<void>> running_;
};

}  // namespace warpdiff
