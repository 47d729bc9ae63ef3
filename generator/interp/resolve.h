#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff::interp {

// An array of scalars whose address is a multiple of more than their size.
struct AlignedArray {
  uint32_t first_cell;
  uint32_t cells;
  uint32_t alignment;
};

// A function with its frame laid out.
struct Routine {
  const Function* function = nullptr;
  std::vector<uint32_t> parameter_starts = {};  // In cells. A reference takes none.
  std::vector<uint32_t> local_starts = {};
  uint32_t parameter_cells = 0;
  uint32_t local_cells = 0;
  size_t frame_bytes = 0;
  std::vector<AlignedArray> aligned_locals = {};
};

// An expression with its names looked up.
struct Node {
  enum class Home : uint8_t { kGlobal, kParameter, kLocal, kReference };

  const Expr* expr = nullptr;
  std::vector<Node> operands = {};
  uint32_t steps = 1;   // To evaluate it, operands included and callees not.
  uint32_t cells = 1;   // Of its type.
  uint32_t extent = 0;  // Outermost, if it is an array.

  Home home = Home::kGlobal;  // kVariable.
  uint32_t position = 0;      // kVariable: among the globals or parameters. kBuiltin: in kBuiltins.
  uint32_t first_cell = 0;    // kVariable and kField.
  int bit_width = 0;          // kField.
  std::optional<Word> union_member = {};
  const Routine* callee = nullptr;
  const Routine* other_callee = nullptr;
  const SpaceOp* space_op = nullptr;
};

// Resolves each expression of a program when it is first reached, and only then.
class Resolver {
 public:
  explicit Resolver(const Program& program);

  [[nodiscard]] const Routine& kernel() const { return routines_.back(); }
  [[nodiscard]] size_t stack_limit() const { return stack_limit_; }

  const Node& node(const Routine& routine, const Expr& expr);
  const Node& counter(const Routine& routine, const Loop& loop);

 private:
  [[nodiscard]] Node resolve(const Routine& routine, const Expr& expr) const;
  void resolve_variable(const Routine& routine, Node& node) const;
  void resolve_field(Node& node) const;
  [[nodiscard]] const Routine* routine_named(const std::string& name) const;

  const Program& program_;
  std::vector<Routine> routines_;
  size_t stack_limit_ = 0;
  std::unordered_map<const Expr*, Node> nodes_;
  std::unordered_map<const Loop*, Expr> counters_;
};

}  // namespace warpdiff::interp
