#pragma once

#include <string>
#include <string_view>

#include "generator/input_error.h"
#include "generator/ir/validate.h"
#include "generator/text/text.h"

namespace warpdiff {

// Any text must be refused with an InputError, or give a valid program that prints and reads back as itself.
// Says how `text` breaks that; empty if it does not.
inline std::string round_trip_problem(std::string_view text) {
  Program program;
  try {
    program = parse(text, "given");
  } catch (const InputError& error) {
    return std::string_view(error.what()).starts_with("given:") ? "" : std::string("no place in: ") + error.what();
  }
  if (validate(program)) return "an invalid program is taken";
  const std::string printed = print(program);
  try {
    return parse(printed, "printed") == program ? "" : "this reads back as another program:\n" + printed;
  } catch (const InputError& error) {
    return error.what() + ("\n" + printed);
  }
}

}  // namespace warpdiff
