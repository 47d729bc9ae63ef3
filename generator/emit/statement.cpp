#include "generator/emit/statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "generator/emit/cuda_words.h"
#include "generator/emit/expression.h"
#include "generator/emit/spelled_statements.h"
#include "generator/ir/layout.h"

namespace warpdiff::emitter {
namespace {

using Form = Loop::Form;

// A loop, switch or scope around the current statement.
struct Target {
  std::string_view label;
  bool takes_break = false;     // A plain `break` inside it leaves it.
  bool takes_continue = false;  // A plain `continue` inside it stays with it.
  bool continue_steps = false;  // ... and steps the counter.
  bool is_lambda = false;
  int number = 0;  // In the names of its labels; given when the first is needed.
  bool has_done_label = false;
  bool has_next_label = false;
};

bool is_one_line(const Stmt& stmt) {
  const auto& node = stmt.node;
  return !std::holds_alternative<If>(node) && !std::holds_alternative<Loop>(node) &&
         !std::holds_alternative<Switch>(node) && !std::holds_alternative<Scope>(node) &&
         !std::holds_alternative<ChildLaunch>(node);
}

// What follows the grid and the block between the chevrons.
std::string launch_options(const Program& program, ChildLaunch::Stream stream) {
  constexpr std::array<std::string_view, 3> kStreams = {"", ", cudaStreamFireAndForget", ", cudaStreamTailLaunch"};
  const auto dynamic = std::ranges::find(program.globals, Storage::kDynamicShared, &Variable::storage);
  const size_t bytes = dynamic == program.globals.end() ? 0 : size_of(program, dynamic->type);
  if (bytes == 0 && stream == ChildLaunch::Stream::kDefault) return "";
  return fmt::format(", {}{}", bytes, kStreams[static_cast<size_t>(stream)]);
}

class StatementWriter {
 public:
  explicit StatementWriter(const FunctionInModule& site)
      : site_(site), expressions_(site.program, site.function, site.slot) {
    for (const Variable& local : site.function.locals) locals_.insert(local.name);
  }

  std::string write() && {
    indented(site_.function.body);
    return std::move(text_);
  }

 private:
  void line(std::string_view text) {
    if (!continues_line_) text_.append(2 * depth_, ' ');
    continues_line_ = false;
    text_.append(text).push_back('\n');
  }

  // The next line is written on the end of this one.
  void start_line(std::string_view text) {
    line(text);
    text_.back() = ' ';
    continues_line_ = true;
  }

  void label_line(std::string_view text) { text_.append(2 * (depth_ - 1), ' ').append(text).push_back('\n'); }

  void statements(const Block& block) {
    for (const Stmt& stmt : block) {
      current_ = &stmt;
      std::visit([this](const auto& node) { write(node); }, stmt.node);
    }
  }

  void indented(const Block& block) {
    ++depth_;
    statements(block);
    --depth_;
  }

  [[nodiscard]] std::string whole(const Expr& expr) const { return expressions_.value(expr).text; }

  [[nodiscard]] std::string tested(const Expr& expr) const { return expressions_.condition(expr).text; }

  // The variable's name, after its type if this is where it is declared.
  [[nodiscard]] std::string written(const std::string& name, bool declares) const {
    const Variable& variable = expressions_.variable(name);
    const std::string spelling = expressions_.name_of(variable);
    return declares && locals_.contains(name) ? qualified_type(site_.program, variable, site_.slot) + ' ' + spelling
                                              : spelling;
  }

  [[nodiscard]] std::string destination(const Expr& place) const {
    if (place.kind != Expr::Kind::kVariable) return expressions_.code(place).text;
    return written(place.name, site_.mentions.at(place.name).initialiser == current_);
  }

  [[nodiscard]] std::string type_of(const Expr& expr) const { return cuda_type(site_.program, expr.type, site_.slot); }
  [[nodiscard]] bool is_spelled(Spelling spelling) const { return site_.program.is_spelled(spelling); }

  void write(const Assign& assign) {
    const Expr& place = assign.place;
    std::string value = expressions_.assigned(assign.value).text;
    if (is_moved(site_.program, assign)) value = fmt::format("cpp::Owned<{}>::moved({})", type_of(place), value);
    const bool declares = place.kind == Expr::Kind::kVariable && site_.mentions.at(place.name).initialiser == current_;
    switch (declares ? AssignSpelling::kPlain : spelling_of(site_.program, expressions_.variables(), assign)) {
      case AssignSpelling::kPlain: return line(destination(place) + " = " + value + ';');
      case AssignSpelling::kBinding:
        return line(fmt::format("{{ auto [value, place] = cpp::Bound<{}>{{{}, {}}}; place = value; }}", type_of(place),
                                is_moved(site_.program, assign) ? value : whole(assign.value), destination(place)));
      case AssignSpelling::kPipeline:
        return line(fmt::format("cpp::copy_async({}, {});", expressions_.address(place).text,
                                expressions_.address(assign.value).text));
    }
  }

  void write(const Evaluate& evaluate) { line(whole(evaluate.call) + ';'); }
  void write(const Return& exit) {
    line(exit.value ? "return " + expressions_.assigned(*exit.value).text + ';' : "return;");
  }

  void write(const Intrinsic& intrinsic) {
    const bool has_one_result = intrinsic.results.size() == 1;
    line((has_one_result ? destination(intrinsic.results[0]) + " = " : "") + expressions_.intrinsic(intrinsic) + ';');
  }

  void write(const ChildLaunch& launch) {
    const auto size = [&](const Expr& expr) { return fit(expressions_.operand(expr), Binding::kUnary); };
    line(fmt::format("{}<<<{}, {}{}>>>{};", cuda_name(launch.call.name, site_.slot), size(launch.blocks),
                     size(launch.threads), launch_options(site_.program, launch.stream),
                     expressions_.arguments(launch.call.name, launch.call.operands)));
    line("check_launch();");
  }

  // Each arm is an instance of one generic lambda.
  void write_as_instances(const If& branch) {
    line("[&](auto arm) {");
    line("  if (" + tested(branch.condition) + ") arm(true); else arm(0);");
    line("}([&](auto which) {");
    ++depth_;
    line("if constexpr (sizeof which == 1) {");
    indented(branch.then_body);
    if (!branch.else_body.empty()) line("} else {");
    indented(branch.else_body);
    line("}");
    --depth_;
    line("});");
  }

  void write(const If& branch) {
    if (is_spelled(Spelling::kIfConstexpr) && is_self_contained(branch.then_body) &&
        is_self_contained(branch.else_body))
      return write_as_instances(branch);
    const std::string test = "if (" + tested(branch.condition) + ')';
    if (branch.else_body.empty() && branch.then_body.size() == 1 && is_one_line(branch.then_body[0])) {
      start_line(test);
      statements(branch.then_body);
      return;
    }
    line(test + " {");
    indented(branch.then_body);
    if (branch.else_body.size() == 1 && std::holds_alternative<If>(branch.else_body[0].node)) {
      start_line("} else");
      statements(branch.else_body);
      return;
    }
    if (!branch.else_body.empty()) {
      line("} else {");
      indented(branch.else_body);
    }
    line("}");
  }

  std::string label(std::string_view role, Target& target) {
    if (target.number == 0) target.number = ++labelled_targets_;
    return fmt::format("{}{}", role, target.number);
  }

  void leave_target() {
    if (targets_.back().has_done_label) label_line(label("done", targets_.back()) + ":;");
    targets_.pop_back();
  }

  void write(const Jump& jump) {
    const auto target = std::ranges::find(targets_, jump.label, &Target::label);
    const auto is_innermost = [&](bool Target::*takes) {
      return std::ranges::none_of(target + 1, targets_.end(), takes);
    };
    if (jump.kind == Jump::Kind::kContinue) {
      const bool is_native = target->continue_steps && is_innermost(&Target::takes_continue);
      target->has_next_label |= !is_native;
      line(is_native ? "continue;" : "goto " + label("next", *target) + ';');
    } else if (target->is_lambda) {
      line("return;");
    } else {
      const bool is_native = target->takes_break && is_innermost(&Target::takes_break);
      target->has_done_label |= !is_native;
      line(is_native ? "break;" : "goto " + label("done", *target) + ';');
    }
  }

  void write(const Scope& scope) {
    targets_.push_back({.label = scope.label, .is_lambda = scope.is_lambda});
    if (scope.is_lambda) {
      line("[&] {");
      indented(scope.body);
      line("}();");
    } else {
      statements(scope.body);
    }
    leave_target();
  }

  void write(const Switch& selection) {
    targets_.push_back({.label = selection.label, .takes_break = true});
    const auto spelled = [&](const std::string& value) {
      return is_spelled(Spelling::kEnums) ? fmt::format("cpp::Enum<{}>::Type({})", type_of(selection.value), value)
                                          : value;
    };
    line("switch (" + spelled(whole(selection.value)) + ") {");
    ++depth_;
    for (const SwitchCase& arm : selection.cases) {
      line(arm.value ? "case " + spelled(cuda_initialiser(selection.value.type.scalar, *arm.value)) + ':' : "default:");
      const size_t bare_size = text_.size();
      indented(arm.body);
      // A label needs a statement.
      if (&arm == &selection.cases.back() && text_.size() == bare_size) text_.insert(bare_size - 1, ";");
    }
    --depth_;
    line("}");
    leave_target();
  }

  [[nodiscard]] std::string step(const Loop& loop) const {
    const std::string counter = cuda_name(loop.counter);
    if (loop.stride) return fmt::format("{} {}= {}", counter, loop.step > 0 ? '+' : '-', whole(*loop.stride));
    if (std::abs(loop.step) == 1) return (loop.step > 0 ? "++" : "--") + counter;
    return fmt::format("{} {}= {}", counter, loop.step > 0 ? '+' : '-', std::abs(loop.step));
  }

  [[nodiscard]] std::string test(const Loop& loop, const std::string& counter) const {
    std::string text = counter + (loop.step > 0 ? " < " : " > ") + fit(expressions_.value(loop.limit), Binding::kUnary);
    if (loop.condition) text += " && " + fit(expressions_.condition(*loop.condition), Binding::kUnary);
    return text;
  }

  [[nodiscard]] std::string step_and_test(const Loop& loop) const {
    // The two sides of a comparison are not ordered.
    if (mentions(loop.limit, loop.counter)) return step(loop) + ", " + test(loop, cuda_name(loop.counter));
    return test(loop, std::abs(loop.step) == 1 && !loop.stride ? step(loop) : '(' + step(loop) + ')');
  }

  [[nodiscard]] std::string start(const Loop& loop) const {
    return written(loop.counter, site_.mentions.at(loop.counter).is_only_for_counter) + " = " +
           expressions_.assigned(loop.start).text + ';';
  }

  void loop_line(const Loop& loop, std::string_view text) {
    if (loop.unroll) line(*loop.unroll > 0 ? fmt::format("#pragma unroll {}", *loop.unroll) : "#pragma unroll");
    line(text);
  }

  void loop_body(const Loop& loop) {
    indented(loop.body);
    if (targets_.back().has_next_label) line(label("next", targets_.back()) + ":;");
  }

  void write_goto_loop(const Loop& loop) {
    const std::string top = label("loop", targets_.back());
    const std::string entry = label("entry", targets_.back());
    line(start(loop));
    if (loop.side_entry) line(fmt::format("if ({}) goto {};", tested(*loop.side_entry), entry));
    label_line(top + ':');
    statements(loop.head);
    if (loop.side_entry) label_line(entry + ':');
    statements(loop.body);
    if (targets_.back().has_next_label) label_line(label("next", targets_.back()) + ':');
    line(fmt::format("if ({}) goto {};", step_and_test(loop), top));
  }

  void write_for_loop(const Loop& loop) {
    const std::string counter = cuda_name(loop.counter);
    const bool owns_counter =
        !loop.stride && site_.mentions.at(loop.counter).is_only_for_counter && locals_.contains(loop.counter);
    if (const std::optional<int> trips = owns_counter ? template_trips(site_.program, loop) : std::nullopt) {
      line(fmt::format("cpp::unrolled<{}, {}, {}>([&](auto trip) {{", whole(loop.start), loop.step, *trips));
      line(fmt::format("  int {} = decltype(trip)::value;", counter));
      indented(loop.body);
      return line("});");
    }
    if (owns_counter && is_spelled(Spelling::kRangeFor)) {
      loop_line(loop, fmt::format("for (int {0} : cpp::Range({1}, {2}, [&](int {0}) {{ return {3}; }})) {{", counter,
                                  whole(loop.start), loop.step, test(loop, counter)));
    } else {
      loop_line(loop, fmt::format("for ({} {}; {}) {{", start(loop), test(loop, counter), step(loop)));
    }
    loop_body(loop);
    line("}");
  }

  void write(const Loop& loop) {
    const bool is_native = loop.form != Form::kGoto;
    targets_.push_back({.label = loop.label,
                        .takes_break = is_native,
                        .takes_continue = is_native,
                        .continue_steps = loop.form == Form::kFor || loop.form == Form::kDo});
    switch (loop.form) {
      case Form::kFor: write_for_loop(loop); break;
      case Form::kWhile:
        line(start(loop));
        loop_line(loop, "while (" + test(loop, cuda_name(loop.counter)) + ") {");
        loop_body(loop);
        line("  " + step(loop) + ';');
        line("}");
        break;
      case Form::kDo:
        line(start(loop));
        loop_line(loop, "do {");
        loop_body(loop);
        line("} while (" + step_and_test(loop) + ");");
        break;
      case Form::kGoto: write_goto_loop(loop); break;
    }
    leave_target();
  }

  const FunctionInModule& site_;
  ExpressionWriter expressions_;
  std::unordered_set<std::string_view> locals_;
  std::vector<Target> targets_;
  int labelled_targets_ = 0;
  const Stmt* current_ = nullptr;
  std::string text_;
  size_t depth_ = 0;
  bool continues_line_ = false;
};

}  // namespace

std::string emit_statements(const FunctionInModule& site) { return StatementWriter(site).write(); }

bool is_declared_by_statement(const Mention& mention) {
  return mention.initialiser != nullptr || mention.is_only_for_counter;
}

std::string qualified_type(const Program& program, const Variable& variable, ModuleSlot slot) {
  const std::string alignment = variable.alignment != 0 ? fmt::format("__align__({}) ", variable.alignment) : "";
  return alignment + (variable.is_volatile ? "volatile " : "") + cuda_type(program, variable.type, slot);
}

}  // namespace warpdiff::emitter
