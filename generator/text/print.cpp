#include <fmt/format.h>

#include <span>

#include "generator/ir/layout.h"
#include "generator/ir/names.h"
#include "generator/ir/walk.h"
#include "generator/text/number.h"
#include "generator/text/text.h"
#include "generator/text/version.h"
#include "generator/text/words.h"

namespace warpdiff {
namespace text {
namespace {

constexpr size_t kValuesPerLine = 8;

std::string print_list(std::span<const Expr> exprs) {
  std::string text;
  for (const Expr& expr : exprs) text += (text.empty() ? "" : ", ") + print(expr);
  return text;
}

// As the operand of something that binds tighter than "&" and "?".
std::string print_tight(const Expr& expr) {
  const bool is_loose = expr.kind == Expr::Kind::kChoose || expr.kind == Expr::Kind::kAddress;
  return is_loose ? '(' + print(expr) + ')' : print(expr);
}

std::string print_constant(Scalar type, Word bits) {
  const std::string number = print_number(type, bits);
  return type == Scalar::kI32 || type == Scalar::kBool ? number : fmt::format("{}:{}", number, info(type).name);
}

std::string print_declarator(const Variable& variable) {
  const Type& type = variable.type;
  const bool has_pointer = type.pointer != Pointer::kNone;
  std::string text = variable.is_restrict ? "restrict " : "";
  if (variable.is_const && !has_pointer) text += "const ";
  if (variable.is_volatile) text += "volatile ";
  text += type_name({type.scalar, type.record, type.pointer});
  if (variable.is_const && has_pointer) text += " const";
  if (variable.storage == Storage::kReference && !variable.decays) text += '&';
  text += ' ' + variable.name;
  for (const uint32_t extent : type.extents) text += fmt::format("[{}]", extent);
  if (variable.alignment != 0) text += fmt::format(" align({})", variable.alignment);
  if (variable.is_grid_constant) text += " grid_constant";
  return text;
}

std::string print_fill(const Program& program, const Variable& global) {
  const std::optional<uint64_t>& seed = global.fill.seed;
  const std::vector<Word>& values = seed ? global.fill.near : global.fill.values;
  std::string text = seed ? fmt::format(" = seed {}", *seed) : "";
  if (values.empty()) return text;
  const std::vector<Leaf> leaves = leaves_of(program, {global.type.scalar, global.type.record});
  const bool wraps = values.size() > kValuesPerLine;
  text += seed ? " near {" : " = {";
  for (size_t index = 0; index < values.size(); ++index) {
    if (index > 0) text += ',';
    if (wraps && index % kValuesPerLine == 0) {
      text += "\n  ";
    } else if (index > 0) {
      text += ' ';
    }
    text += print_number(leaves.empty() ? Scalar::kU64 : leaves[index % leaves.size()].type, values[index]);
  }
  return text + (wraps ? "\n}" : "}");
}

std::string print_launch(const Program& program) {
  const auto& [x, y, z] = program.shape.block;
  std::string text = fmt::format("launch blocks({}) threads({}", program.shape.blocks, x);
  if (y != 1 || z != 1) text += fmt::format(", {}", y);
  if (z != 1) text += fmt::format(", {}", z);
  text += ')';
  if (program.shape.cluster != 1) text += fmt::format(" cluster({})", program.shape.cluster);
  if (program.resident_blocks != 0) text += fmt::format(" resident_blocks({})", program.resident_blocks);
  if (program.max_registers != 0) text += fmt::format(" max_registers({})", program.max_registers);
  if (program.returns_before_barriers) text += " returns_before_barriers";
  return text;
}

std::string print_signature(const Function& function) {
  std::string parameters;
  for (const Variable& parameter : function.parameters) {
    parameters += (parameters.empty() ? "" : ", ") + print_declarator(parameter);
  }
  std::string text = fmt::format("{} {}({})", function.is_child ? "child" : "function", function.name, parameters);
  if (function.result) text += " -> " + type_name(*function.result);
  if (function.inlining != Inlining::kDefault) text += fmt::format(" {}", kInliningWords[function.inlining]);
  if (function.is_template) text += " template";
  return text;
}

std::string print_loop_header(const Loop& loop) {
  const bool counts_down = loop.step < 0;
  std::string text = fmt::format("{0} ({1} = {2}; {1} {3} {4}", kLoopWords[loop.form], loop.counter, print(loop.start),
                                 counts_down ? '>' : '<', print_tight(loop.limit));
  if (loop.condition) text += " && " + print_tight(*loop.condition);
  const std::string size = loop.stride ? '(' + print(*loop.stride) + ')' : std::to_string(std::abs(int64_t{loop.step}));
  text += fmt::format("; {} {} {})", loop.counter, counts_down ? "-=" : "+=", size);
  if (loop.unroll) text += *loop.unroll == 0 ? " unroll" : fmt::format(" unroll({})", *loop.unroll);
  if (loop.side_entry) text += fmt::format(" skip ({})", print(*loop.side_entry));
  return text;
}

std::string print_label(const std::string& label) { return label.empty() ? "" : label + ": "; }

class Printer {
 public:
  std::string program(const Program& program) && {
    line(fmt::format("warpdiff {}", oldest_version_for(program)));
    line(print_launch(program));
    std::string spellings;
    for (const Spelling spelling : program.spellings) spellings.append(" ").append(info(spelling).name);
    if (!spellings.empty()) line("spelled" + spellings);
    for (const Record& each : program.records) record(each);
    if (!program.globals.empty()) line("");
    for (const Variable& global : program.globals) {
      line(
          fmt::format("{} {}{}", kStorageWords[global.storage], print_declarator(global), print_fill(program, global)));
    }
    for (const Function& each : program.functions) function(print_signature(each), each);
    function("kernel", program.kernel);
    return std::move(text_);
  }

 private:
  void line(std::string_view text) { text_.append(2 * depth_, ' ').append(text).push_back('\n'); }

  void record(const Record& record) {
    const std::string alignment = record.alignment != 0 ? fmt::format(" align({})", record.alignment) : "";
    line(fmt::format("\n{} {}{} {{", kRecordWords[record.kind], record.name, alignment));
    for (const Field& field : record.fields) {
      const std::string width = field.bit_width != 0 ? fmt::format(" : {}", field.bit_width) : "";
      line("  " + print_declarator({field.name, field.type}) + width);
    }
    line("}");
  }

  void function(const std::string& signature, const Function& function) {
    line('\n' + signature + " {");
    for (const Variable& local : function.locals) line("  " + print_declarator(local));
    indented(function.body);
    line("}");
  }

  void indented(const Block& block) {
    ++depth_;
    for (const Stmt& stmt : block) std::visit([this](const auto& node) { write(node); }, stmt.node);
    --depth_;
  }

  void write(const Assign& assign) { line(print(assign.place) + " = " + print(assign.value)); }
  void write(const Evaluate& evaluate) { line(print(evaluate.call)); }
  void write(const Jump& jump) { line(fmt::format("{} {}", kJumpWords[jump.kind], jump.label)); }
  void write(const Return& exit) { line(exit.value ? "return " + print(*exit.value) : "return"); }

  void write(const Intrinsic& intrinsic) {
    line(fmt::format("{}{}{}({})", print_list(intrinsic.results), intrinsic.results.empty() ? "" : " = ",
                     intrinsic.row->name, print_list(intrinsic.operands)));
  }

  void write(const ChildLaunch& launch) {
    const std::string_view stream = kStreamWords[launch.stream];
    line(fmt::format("@launch({}, {}{}{}) {}", print(launch.blocks), print(launch.threads), stream.empty() ? "" : ", ",
                     stream, print(launch.call)));
  }

  void write(const If& branch) {
    line(fmt::format("if ({}) {{", print(branch.condition)));
    indented(branch.then_body);
    if (!branch.else_body.empty()) {
      line("} else {");
      indented(branch.else_body);
    }
    line("}");
  }

  void write(const Loop& loop) {
    line(print_label(loop.label) + print_loop_header(loop) + " {");
    if (loop.side_entry) {
      indented(loop.head);
      line("} then {");
    }
    indented(loop.body);
    line("}");
  }

  void write(const Switch& selection) {
    line(fmt::format("{}switch ({}) {{", print_label(selection.label), print(selection.value)));
    ++depth_;
    for (const SwitchCase& arm : selection.cases) {
      line(arm.value ? fmt::format("case {}:", print_number(selection.value.type.scalar, *arm.value)) : "default:");
      indented(arm.body);
    }
    --depth_;
    line("}");
  }

  void write(const Scope& scope) {
    line(print_label(scope.label) + (scope.is_lambda ? "lambda {" : "{"));
    indented(scope.body);
    line("}");
  }

  std::string text_;
  size_t depth_ = 0;
};

}  // namespace
}  // namespace text

std::string print(const Expr& expr) {
  using enum Expr::Kind;
  using text::print_list;
  using text::print_tight;
  const std::span<const Expr> operands = expr.operands;
  switch (expr.kind) {
    case kConstant: return text::print_constant(expr.type.scalar, expr.bits);
    case kBuiltin: return '@' + expr.name;
    case kVariable: break;
    case kIndex: return fmt::format("{}[{}]", print_tight(operands[0]), print(operands[1]));
    case kField: return print_tight(operands[0]) + '.' + expr.name;
    case kByte: return fmt::format("@byte({})", print_list(operands));
    case kAddress: return (expr.type.pointer == Pointer::kConst ? "&const " : "&") + print_tight(operands[0]);
    case kApply: return fmt::format("{}({})", expr.op->name, print_list(operands));
    case kChoose: return fmt::format("{} ? {} : {}", print_tight(operands[0]), print(operands[1]), print(operands[2]));
    case kCall: return fmt::format("{}({})", expr.name, print_list(operands));
    case kCallEither:
      return fmt::format("({} ? {} : {})({})", print_tight(operands[0]), expr.name, expr.other_name,
                         print_list(operands.subspan(1)));
    case kSpace: return fmt::format("@{}({})", expr.name, print_list(operands));
  }
  return expr.name;
}

std::string print(const Program& program) { return text::Printer().program(program); }

}  // namespace warpdiff
