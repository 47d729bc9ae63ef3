#pragma once

#include <stdexcept>

namespace warpdiff {

// The machine cannot do it: no toolkit, no GPU, no memory. Never a verdict on the compiler. Exit status 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One compile needed more memory than it may have or could get. Others may well succeed.
class OutOfMemory : public MachineError {
 public:
  using MachineError::MachineError;
};

// No GPU of one architecture works any more.
class GpuLost : public MachineError {
 public:
  using MachineError::MachineError;
};

}  // namespace warpdiff
