#pragma once

#include <utility>
#include <vector>

#include "generator/ir/program.h"

// The inputs and outputs that reduction moves code towards.
namespace warpdiff {

bool is_input(const Program& program, const Expr& expr);

// Whether it sets or changes part of an output.
bool writes_output(const Program& program, const Stmt& stmt);

// The seed of the program's inputs.
uint64_t fill_seed(const Program& program);

// A slot that nothing reads yet. Only the kernel can see it.
Expr fresh_input(Program& program, Scalar type);

// Fresh inputs that stand for expressions: the same one for equal expressions.
class StandIns {
 public:
  Expr input_for(Program& program, const Expr& expr, Scalar type);

 private:
  std::vector<std::pair<Expr, Expr>> inputs_;
};

}  // namespace warpdiff
