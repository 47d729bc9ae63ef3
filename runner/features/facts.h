#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "corpus/compiler_feature.h"
#include "generator/ir/program.h"

// The three places where one program's compiler features are read.
namespace warpdiff {

// How often each instruction occurs, without its modifiers.
using InstructionCounts = std::map<std::string, size_t, std::less<>>;

// Each of these takes one function's code.
void add_ptx_facts(std::string_view body, Facts& facts, InstructionCounts& counts);
void add_sass_facts(std::span<const uint8_t> code, Facts& facts, InstructionCounts& counts);

// What one stage has and the next lacks, or the other way round.
void add_lowering_facts(const Program& program, const InstructionCounts& ptx, const InstructionCounts& sass,
                        Facts& facts);

}  // namespace warpdiff
