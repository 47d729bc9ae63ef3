#pragma once

#include <stdexcept>

namespace warpdiff {

// The machine cannot do it: no toolkit, no GPU, no memory. Never a verdict on the compiler. Exit status 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpdiff
