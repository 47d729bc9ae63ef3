#pragma once

#include <stdexcept>

namespace warpdiff {

class Abandoned : public std::runtime_error {
 public:
  Abandoned() : std::runtime_error("stopped while waiting for another process") {}
};

// For a process that must end soon. From now on, waiting for a worker or a child throws Abandoned, in every thread.
void abandon_children();

void throw_if_abandoned();

}  // namespace warpdiff
