#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "corpus/reduce/reduce.h"
#include "generator/gen/generate.h"

// Compilers with known bugs, made of the interpreter.
namespace warpdiff {

// A wrong fold: the row `outer` gives a wrong result where an operand comes from the row `inner`, directly or through
// variables. Any operation in between, an opaque one too, hides it. Both rows are on integers and defined everywhere.
struct PlantedBug {
  std::string outer;
  std::string inner;
};

// The program that a compiler with those bugs really builds.
Program miscompiled(Program program, std::span<const PlantedBug> bugs);
bool is_miscompiled(const Specimen& specimen, std::span<const PlantedBug> bugs);

// The generated program of that seed, changed so that the bug shows in its output.
Program program_with(const PlantedBug& bug, uint64_t seed, const GenerationOptions& options = generation_options());

// What a real compiler would have been asked to do.
struct CompileLoad {
  size_t calls = 0;
  size_t specimens = 0;
  size_t statements = 0;
  size_t largest_batch = 0;
};

// Asks `fails` of each specimen, and adds up the work in `load`, if given.
StillFails each_specimen(std::function<bool(const Specimen&)> fails, CompileLoad* load = nullptr);
StillFails miscompiles(std::vector<PlantedBug> bugs, CompileLoad* load = nullptr);
// A compiler that crashes on such a statement, even in dead code.
StillFails crashes_on(std::function<bool(const Stmt&)> is_fatal, CompileLoad* load = nullptr);

}  // namespace warpdiff
