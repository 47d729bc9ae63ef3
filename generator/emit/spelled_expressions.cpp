#include "generator/emit/spelled_expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/emit/cuda_words.h"
#include "generator/emit/libraries.h"
#include "generator/ir/purity.h"
#include "generator/ir/usage.h"

namespace warpdiff::emitter {
namespace {

struct Operator {
  std::string_view family;
  std::string_view sign;
  Spelling spelling;
};

// No two spellings share an operator, so that reduction can drop one without moving another.
constexpr auto kOperators = std::to_array<Operator>({
    {"add", "+", Spelling::kOperators},
    {"sub", "-", Spelling::kOperators},
    {"mul", "*", Spelling::kOperators},
    {"xor", "^", Spelling::kFolds},
    {"and", "&", Spelling::kFolds},
    {"or", "|", Spelling::kFolds},
    {"lt", "<", Spelling::kTemplateLambdas},
    {"le", "<=", Spelling::kTemplateLambdas},
    {"gt", ">", Spelling::kTemplateLambdas},
    {"ge", ">=", Spelling::kTemplateLambdas},
    {"eq", "==", Spelling::kTemplateLambdas},
    {"ne", "!=", Spelling::kTemplateLambdas},
});

void add_terms(const Expr& expr, const Op* op, std::vector<const Expr*>& terms) {
  if (expr.op != op) return terms.push_back(&expr);
  for (const Expr& operand : expr.operands) add_terms(operand, op, terms);
}

std::string spelled_operand(const Program& program, const Expr& operand, size_t position) {
  if (operand.kind == Expr::Kind::kConstant) {
    const Scalar type = operand.type.scalar;
    const std::string literal = cuda_literal(type, operand.bits);
    const bool has_constexpr = program.is_spelled(Spelling::kConstexpr);
    if (program.is_spelled(Spelling::kClassConstants) && (operand.bits % 2 == 0 || !has_constexpr))
      return fmt::format("cpp::joined<cpp::Halves({})>()", literal);
    if (has_constexpr) return fmt::format("cpp::rebuilt<{}, {}>()", info(type).cuda, literal);
  }
  return fmt::format("${}", position);
}

std::string wrapped(Spelling spelling, const std::string& name, const Program& program, const Function& callee) {
  // Threads may take different ways only to a function in which they do nothing together.
  if (spelling == Spelling::kVirtualCalls)
    return fmt::format("cpp::Virtual<{}, {}>::call", name, is_pure(program, callee));
  const char* wrapper = spelling == Spelling::kPacks        ? "Packed"
                        : spelling == Spelling::kStdTuples  ? "Tupled"
                        : spelling == Spelling::kBoxedCalls ? "Boxed"
                                                            : "Method";
  return fmt::format("cpp::{}<{}>::call", wrapper, name);
}

}  // namespace

std::optional<SpelledOperation> spelled_operation(const Program& program, const Expr& application) {
  if (program.spellings.empty()) return std::nullopt;
  SpelledOperation spelled = {library_operation(program, *application.op), {}};
  for (const Expr& operand : application.operands) spelled.operands.push_back(&operand);
  spelled.makes_objects = application.op->feature == Feature::kHalf;
  if (!spelled.pattern.empty()) return spelled;

  const auto* row = std::ranges::find(kOperators, application.op->family(), &Operator::family);
  if (row == kOperators.end()) return std::nullopt;
  const Scalar type = application.operands[0].type.scalar;
  // C++'s own arithmetic wraps only on these.
  const bool wraps = type == Scalar::kU32 || type == Scalar::kU64;
  if (!wraps && (row->spelling != Spelling::kTemplateLambdas || !is_integer(type) || bits_of(type) < 32))
    return std::nullopt;
  const bool is_spelled = program.is_spelled(row->spelling);
  spelled.makes_objects = is_spelled && row->spelling != Spelling::kTemplateLambdas;
  if (is_spelled && row->spelling == Spelling::kFolds) {
    spelled.operands.clear();
    add_terms(application, application.op, spelled.operands);
  }
  std::vector<std::string> terms;
  for (const Expr* operand : spelled.operands) terms.push_back(spelled_operand(program, *operand, terms.size()));

  if (!is_spelled) {
    if (terms[0] == "$0" && terms[1] == "$1") return std::nullopt;
    spelled.pattern = fmt::format("{} {} {}", terms[0], row->sign, terms[1]);
  } else if (row->spelling == Spelling::kFolds) {
    spelled.pattern = fmt::format("cpp::all_{}({})", row->family, fmt::join(terms, ", "));
  } else if (row->spelling == Spelling::kOperators) {
    spelled.pattern = fmt::format("({0})(cpp::Number<{0}>{{{1}}} {2} cpp::Number<{0}>{{{3}}})", info(type).cuda,
                                  terms[0], row->sign, terms[1]);
  } else {
    // In parentheses, since an index that started with a bracket would open an attribute.
    spelled.pattern =
        fmt::format("([]<class U>(U a, auto b) requires requires {{ a {0} b; }} {{ return a {0} b; }}({1}, {2}))",
                    row->sign, terms[0], terms[1]);
  }
  return spelled;
}

std::string spelled_callee(const Program& program, const Function& callee, ModuleSlot slot) {
  std::string name = cuda_name(callee.name, slot);
  if (callee.is_template && count_spelled(program, kCallSpellings) > 0)
    name += '<' + cuda_type(program, callee.parameters[0].type, slot) + '>';
  for (const Spelling spelling : kCallSpellings) {
    if (program.is_spelled(spelling)) name = wrapped(spelling, name, program, callee);
  }
  if (!program.is_spelled(Spelling::kGenericLambdas)) return name;
  // The inner one captures no pack: inside a template, NVIDIA's front end refuses that.
  return fmt::format("([](auto&&... p) -> decltype(auto) {{ return [](auto&... q) {{ return {}(q...); }}(p...); }})",
                     name);
}

}  // namespace warpdiff::emitter
