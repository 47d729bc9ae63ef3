#include "generator/edit/positions.h"

#include <iterator>

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void add_positions(Function& function, Block& block, std::vector<Position>& positions) {
  for (size_t index = 0; index < block.size(); ++index) {
    positions.push_back({&function, &block, index});
    for_each_body(block[index], [&](Block& body) { add_positions(function, body, positions); });
  }
}

}  // namespace

std::vector<Position> positions_in(Function& function) {
  std::vector<Position> positions;
  add_positions(function, function.body, positions);
  return positions;
}

std::vector<Position> positions_in(Program& program) {
  std::vector<Position> positions;
  for_each_function(program, [&](Function& function) { add_positions(function, function.body, positions); });
  return positions;
}

void insert_before(const Position& position, Block statements) {
  insert_statements(*position.block, position.index, std::move(statements));
}

void replace_statement(const Position& position, Block replacement) {
  erase_statements(*position.block, {position.index, position.index + 1});
  insert_before(position, std::move(replacement));
}

void insert_statements(Block& block, size_t index, Block statements) {
  block.insert(block.begin() + static_cast<ptrdiff_t>(index), std::make_move_iterator(statements.begin()),
               std::make_move_iterator(statements.end()));
}

void erase_statements(Block& block, Stretch range) {
  block.erase(block.begin() + static_cast<ptrdiff_t>(range.begin), block.begin() + static_cast<ptrdiff_t>(range.end));
}

void erase_statements_if(Block& block, const std::function<bool(const Stmt&)>& unwanted) {
  size_t kept = 0;
  for (size_t index = 0; index < block.size(); ++index) {
    if (unwanted(block[index])) continue;
    for_each_body(block[index], [&](Block& body) { erase_statements_if(body, unwanted); });
    if (kept != index) block[kept] = std::move(block[index]);
    ++kept;
  }
  erase_statements(block, {kept, block.size()});
}

}  // namespace warpdiff
