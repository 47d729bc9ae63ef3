#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "generator/ir/program.h"

// Where statements are, and how to insert, replace and erase them.
namespace warpdiff {

struct Position {
  Function* function;
  Block* block;
  size_t index;

  [[nodiscard]] Stmt& stmt() const { return (*block)[index]; }
};

// In source order, outer before inner. They last until a statement is added or removed.
std::vector<Position> positions_in(Function& function);
std::vector<Position> positions_in(Program& program);

struct Stretch {
  size_t begin;
  size_t end;
};

void insert_before(const Position& position, Block statements);
// Puts `replacement` where the statement is.
void replace_statement(const Position& position, Block replacement);
void insert_statements(Block& block, size_t index, Block statements);
void erase_statements(Block& block, Stretch range);
// At any depth. Asks in source order.
void erase_statements_if(Block& block, const std::function<bool(const Stmt&)>& unwanted);

}  // namespace warpdiff
