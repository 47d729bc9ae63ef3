#pragma once

namespace warpdiff {

// From now on SIGINT, SIGTERM and SIGUSR1 ask for a clean stop. The same signal again ends the process at once.
// A limit on the size of files shows as a failed write.
void catch_interrupts();

bool is_interrupted();

}  // namespace warpdiff
