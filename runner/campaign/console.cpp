#include "runner/campaign/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

namespace warpdiff {
namespace {

constexpr std::chrono::seconds kLogInterval(10);

// The last column is left free, as some terminals wrap on reaching it.
size_t room_on_terminal() {
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return (size.ws_col > 0 ? size.ws_col : 80) - 1;
}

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

void Console::show(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (is_terminal_) {
    clear_line();
    std::cerr << progress_line(progress, room_on_terminal());
  } else if (now - last_logged_ >= kLogInterval) {
    std::cerr << progress_line(progress, SIZE_MAX) + "\n";
    last_logged_ = now;
  }
}

}  // namespace warpdiff
