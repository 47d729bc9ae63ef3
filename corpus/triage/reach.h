#pragma once

#include <string>

#include "corpus/patterns/pattern.h"

// How much of what is generated a pattern touches, judged on a fixed sample. One that touches much would take a feature
// away, and claim other bugs as its own.
namespace warpdiff {

// In how many places it would be applied.
size_t reach_of(const Pattern& pattern);
bool is_narrow(const Pattern& pattern);

// The program's two rarest constructs, with more of its vocabulary until few programs have it all. Empty if many do,
// unless the program is one operation alone.
Labels narrow_context_of(const Program& program);

// The program's rarest construct, or nothing if none of them is rare.
std::string rare_construct_of(const Program& program);

}  // namespace warpdiff
