#pragma once

#include <string>

#include "corpus/patterns/pattern.h"

// How much of what is generated a pattern touches, judged on a fixed sample. One that touches much would take a feature
// away, and claim other bugs as its own.
namespace warpdiff {

bool is_narrow(const Pattern& pattern);
// Of the programs whose vocabulary has all these labels.
bool is_narrow(const Labels& context);

// The program's rarest construct, or nothing if none of them is rare.
std::string rare_construct_of(const Program& program);

}  // namespace warpdiff
