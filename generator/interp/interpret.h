#pragma once

#include <set>
#include <string>
#include <string_view>

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

struct Interpretation {
  enum class Status : uint8_t {
    kDefined,    // `outputs` is the one right answer.
    kUndefined,  // A race, an uninitialised read, an operand outside its domain, a barrier that not all reach...
    kOutOfFuel,
  };
  Status status = Status::kDefined;
  Outputs outputs = {};
  std::string problem = {};  // What went wrong, in which thread and expression.
  // Of a defined run: the reason of each Ambiguity that arose. With any, other outputs may be right too.
  std::set<std::string_view> ambiguities = {};

  [[nodiscard]] bool defined() const { return status == Status::kDefined; }
};

// Runs a valid program on its own inputs.
Interpretation interpret(const Program& program);

}  // namespace warpdiff
