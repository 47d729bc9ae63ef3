#include "runner/campaign/console.h"

#include <unistd.h>

#include <iostream>

namespace warpdiff {
namespace {

constexpr std::chrono::seconds kLogInterval(10);
constexpr const char* kWrapOff = "\x1b[?7l";
constexpr const char* kWrapOn = "\x1b[?7h";

}  // namespace

Console::Console() : is_terminal_(isatty(STDERR_FILENO) != 0), last_logged_(std::chrono::steady_clock::now()) {}

Console::~Console() { clear_line(); }

void Console::clear_line() const {
  if (is_terminal_) std::cerr << "\r\x1b[K";
}

void Console::say(const std::string& news) {
  const std::scoped_lock lock(mutex_);
  clear_line();
  std::cerr << news + "\n";
}

void Console::show_progress(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (is_terminal_) {
    clear_line();
    std::cerr << kWrapOff + line + kWrapOn;
  } else if (now - last_logged_ >= kLogInterval) {
    std::cerr << line + "\n";
    last_logged_ = now;
  }
}

}  // namespace warpdiff
