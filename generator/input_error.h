#pragma once

#include <stdexcept>

namespace warpdiff {

// Something the user gave is wrong: a flag, a name, a file. The message names the cause. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpdiff
