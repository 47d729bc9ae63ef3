#include "generator/emit/second_file.h"

#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {

std::vector<bool> functions_in_second_file(const Program& program) {
  std::vector<bool> is_apart(program.functions.size());
  // A kernel's register cap does not bind another file, and the linker would fairly refuse the pair.
  if (!program.is_spelled(Spelling::kTwoFiles) || has_children(program) || program.max_registers > 0 ||
      program.resident_blocks > 0)
    return is_apart;
  for (size_t index = 0; index < is_apart.size(); ++index) {
    const Function& function = program.functions[index];
    bool stands_alone =
        !function.is_template && (function.inlining == Inlining::kDefault || function.inlining == Inlining::kNever);
    is_apart[index] = true;  // It may call itself.
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.kind == Expr::Kind::kVariable) stands_alone &= find_named(program.globals, expr.name) == nullptr;
      if (expr.op != nullptr) stands_alone &= !expr.op->name.starts_with("opaque");  // It reads a constant.
      for (size_t callee = 0; expr.is_call() && callee < index; ++callee) {
        const std::string& name = program.functions[callee].name;
        if (name == expr.name || name == expr.other_name) stands_alone &= is_apart[callee];
      }
    });
    is_apart[index] = stands_alone;
  }
  return is_apart;
}

}  // namespace warpdiff
