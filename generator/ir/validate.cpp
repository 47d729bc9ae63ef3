#include "generator/ir/validate.h"

#include "generator/ir/limits.h"
#include "generator/ir/rules/rules.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

using rules::require;

constexpr int kMaxResidentBlocks = 32;
constexpr size_t kMaxResidentThreads = 2048;
constexpr int kFewestRegisters = 16;
constexpr int kMostRegisters = 255;

void check_shape(const Shape& shape) {
  size_t block_size = 1;
  for (const uint32_t extent : shape.block) {
    block_size *= extent;
    require(block_size > 0 && block_size <= kMaxBlockSize, "a block has from 1 to {} threads", kMaxBlockSize);
  }
  require(shape.block[2] <= kMaxBlockDepth, "a block is at most {} threads deep", kMaxBlockDepth);
  require(shape.blocks > 0 && shape.blocks * block_size <= kMaxThreads, "a grid has from 1 to {} threads", kMaxThreads);
  require(shape.cluster > 0 && shape.cluster <= kMaxClusterSize && shape.blocks % shape.cluster == 0,
          "a cluster has from 1 to {} blocks, and a grid has whole clusters", kMaxClusterSize);
}

void check_launch(const Program& program) {
  check_shape(program.shape);
  require(program.shape.cluster == 1 || !has_children(program), "a program with children has no clusters");
  const int resident = program.resident_blocks;
  const int registers = program.max_registers;
  require(resident == 0 || registers == 0, "resident_blocks and max_registers exclude each other");
  require(resident == 0 || !has_children(program), "a program with children takes max_registers, not resident_blocks");
  require(resident >= 0 && resident <= kMaxResidentBlocks &&
              static_cast<size_t>(resident) * program.shape.block_size() <= kMaxResidentThreads,
          "at most {} blocks and {} threads can be resident", kMaxResidentBlocks, kMaxResidentThreads);
  require(registers == 0 || (registers >= kFewestRegisters && registers <= kMostRegisters),
          "max_registers is from {} to {}", kFewestRegisters, kMostRegisters);
}

}  // namespace

std::optional<Problem> validate(const Program& program) {
  rules::CheckedPart position;
  try {
    check_launch(program);
    require(std::ranges::adjacent_find(program.spellings, std::greater_equal()) == program.spellings.end(),
            "the spellings are in order, each once");
    rules::check_records(program, position);
    rules::check_globals(program, position);
    rules::check_signatures(program, position);
    rules::check_bodies(program, position);
  } catch (const rules::Broken& broken) {
    return Problem{broken.what(), position.statement, position.declaration};
  }
  return std::nullopt;
}

}  // namespace warpdiff
