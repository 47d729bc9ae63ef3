#pragma once

namespace warpdiff {

// From now on SIGINT, SIGTERM and SIGUSR1 ask for a clean stop. The same signal again ends the process at once.
void catch_interrupts();

bool is_interrupted();

}  // namespace warpdiff
