#pragma once

#include <vector>

#include "corpus/reduce/anatomy.h"
#include "corpus/reduce/passes.h"

namespace warpdiff {

// What is swept away after an edit.
enum class Cleanup : uint8_t { kDeadCode, kDeclarations, kNothing };

// A smaller program, kept as the way to make it because most are never tried.
struct Candidate {
  const Pass* pass;
  size_t site;
  Cleanup cleanup;
  Size size = {};
  size_t statements = 0;
  Parts removed = {};
  Parts added = {};
};

// One for each site of the pass at which the program gets smaller.
std::vector<Candidate> candidates_of(const Program& program, const Anatomy& anatomy, const Pass& pass, Cleanup cleanup);

// The program may be invalid or undefined.
Program build(Program program, const Candidate& candidate);

// Makes in `program` the edit most like one that was meant for an earlier form of it, if there is any.
bool repeat_edit(Program& program, const Candidate& earlier);

}  // namespace warpdiff
