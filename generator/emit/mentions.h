#pragma once

#include <string_view>
#include <unordered_map>

#include "generator/ir/program.h"

namespace warpdiff::emitter {

// How a function uses a variable, which decides where that is declared.
struct Mention {
  // Its first mention, if that is a top-level statement that assigns it whole. No jump can cross one of those.
  const Stmt* initialiser = nullptr;
  bool is_only_for_counter = true;  // It is never named outside the for loops that it counts.
  bool is_only_indexed = true;
};

// Has an entry for each variable that the function names.
using Mentions = std::unordered_map<std::string_view, Mention>;
Mentions mentions_in(const Function& function);

bool mentions(const Expr& expr, std::string_view variable);

}  // namespace warpdiff::emitter
