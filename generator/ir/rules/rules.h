#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "generator/ir/program.h"

// The parts of validate. Each throws Broken at the first rule broken, and relies on the parts before it.
namespace warpdiff::rules {

struct Broken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The part of the program being checked, for the Problem.
struct CheckedPart {
  const Stmt* statement = nullptr;
  const std::string* declaration = nullptr;
};

template <typename... Args>
void require(bool holds, fmt::format_string<const Args&...> message, const Args&... args) {
  if (!holds) throw Broken(fmt::format(message, args...));
}

void check_name(const std::string& name);
// It may name only the first `visible_records` records.
void check_type(const Program& program, const Type& type, size_t visible_records);

void check_records(const Program& program, CheckedPart& position);
void check_globals(const Program& program, CheckedPart& position);
void check_signatures(const Program& program, CheckedPart& position);
void check_bodies(const Program& program, CheckedPart& position);

}  // namespace warpdiff::rules
