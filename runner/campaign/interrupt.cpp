#include "runner/campaign/interrupt.h"

#include <atomic>
#include <csignal>

namespace warpdiff {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  // These two come again and again, and nobody means the second as "at once". nohup's choice stands.
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGHUP, SIGPIPE}) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_interrupted() { return interrupted; }

}  // namespace warpdiff
