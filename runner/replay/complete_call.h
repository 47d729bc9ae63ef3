#pragma once

#include "generator/input_error.h"
#include "runner/device/kernel_call.h"
#include "runner/ptx/signature.h"
#include "runner/replay/file_flags.h"

namespace warpdiff {

// The call that was given has too few values. The message says which, and `example` has a flag for each.
class MissingValues : public InputError {
 public:
  MissingValues(const std::string& message, std::vector<std::string> example)
      : InputError(message), example(std::move(example)) {}

  std::vector<std::string> example;
};

// Makes the arguments fit parameters of these sizes, if there is one for each parameter or for each of its fields.
bool fit_to_parameters(KernelCall& call, std::span<const size_t> parameter_sizes);

// Fills in what the user has left open, from what the kernel's PTX tells: a buffer for each pointer, zero for each
// unused parameter, the block that it demands and dynamic shared memory. Throws InputError.
KernelCall complete_call(const LaunchFlags& given, const KernelSignature& signature, Arch arch);

// Flags that leave nothing open.
LaunchFlags flags_of(const KernelCall& call, const std::string& kernel);

}  // namespace warpdiff
