#include "corpus/triage/sketch.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "generator/edit/queries.h"
#include "generator/emit/cuda_words.h"
#include "generator/emit/row_pattern.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

using emitter::Code;

// Of several instructions, the row is named after the one that matters.
std::string opcode_of(const Op& op) {
  static const std::regex kLoneInstruction(R"(asm\("([\w.]+) )");
  if (std::smatch found; std::regex_search(op.helpers.back(), found, kLoneInstruction)) return found[1];
  std::string opcode(op.family().substr(op.family().find('_') + 1));
  std::ranges::replace(opcode, '_', '.');
  return opcode;
}

std::string sketch_pattern(const Op& op) {
  const std::string_view family = op.family();
  if (family.starts_with("opaque")) return "$0";
  if (family == "cvt") return op.cuda;
  if (family.starts_with("ptx_")) return ops::call_text(opcode_of(op), op.operands.size());
  static const std::regex kHalves(R"(\(\(unsigned __int128\)(\$\d) << 64 \| (\$\d)\))");
  static const std::regex kGuards(R"(\(unsigned( long long)?\)|wrapping_| \+ 0\.0f?$)");
  const std::string pattern(emitter::inside_cast(op.cuda, op.result).value_or(op.cuda));
  return op.feature == Feature::kCore ? std::regex_replace(pattern, kGuards, "")
                                      : std::regex_replace(pattern, kHalves, "uint128($1, $2)");
}

// Empty for what a letter stands for.
std::string sketch_pattern(const Expr& expr) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case kApply: return sketch_pattern(*expr.op);
    case kChoose: return "$0 ? $1 : $2";
    case kAddress: return "&$0";
    case kCall: return ops::call_text("f", expr.operands.size());
    case kSpace: return std::string(find_named(kSpaceOps, expr.name)->cuda);
    case kIndex: {
      const bool is_computed =
          (expr.operands[0].type.is_pointer() && !expr.operands[0].is_place()) || expr.operands[1].kind == kApply;
      return is_computed ? "$0[$1]" : "";
    }
    case kConstant:
    case kBuiltin:
    case kVariable:
    case kField:
    case kByte:
    case kCallEither: break;
  }
  return "";
}

// Without what only brings it into an output or a test.
const Expr& core_of(const Expr& expr) {
  const Scalar type = expr.type.scalar;
  const bool only_carries = applies(expr, "bits") || applies(expr, "as_int") ||
                            (applies(expr, "cvt") && !is_float(expr.operands[0].type.scalar) &&
                             (type == Scalar::kBool || (is_integer(type) && bits_of(type) >= 32)));
  return only_carries ? core_of(expr.operands[0]) : expr;
}

class Sketcher {
 public:
  Code draw(const Expr& expr, int depth) {
    if (expr.kind == Expr::Kind::kConstant) return constant(expr);
    const std::string pattern = sketch_pattern(expr);
    if (pattern == "$0") return draw(expr.operands[0], depth);
    is_whole_ &= depth > 0 || pattern.empty();
    if (pattern.empty() || depth == 0) return letter_for(expr);
    return emitter::fill_in(pattern, [&](size_t position, std::optional<Scalar> cast) {
      const Expr& operand = expr.operands[position];
      if (position == 0 && pattern.starts_with("$0 ?") && applies(operand, "cvt"))
        return draw(operand.operands[0], depth - 1);
      Code code = draw(operand, depth - 1);
      // Mostly these only serve the next operation's types.
      if (!cast || (bits_of(*cast) >= 32 && !is_float(operand.type.scalar))) return code;
      return Code{fmt::format("({}){}", info(*cast).cuda, fit(code, emitter::Binding::kUnary)),
                  emitter::Binding::kUnary};
    });
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  static Code constant(const Expr& expr) {
    std::string text = cuda_initialiser(expr.type.scalar, expr.bits);
    if (is_integer(expr.type.scalar)) text.erase(text.find_last_not_of("ul") + 1);
    if (text.find('/') != std::string::npos)
      text = text.starts_with('0') ? "NAN" : text.starts_with('-') ? "-INFINITY" : "INFINITY";
    return emitter::literal_code(std::move(text));
  }

  Code letter_for(const Expr& expr) {
    const size_t index = std::ranges::find(lettered_, expr) - lettered_.begin();
    if (index == lettered_.size()) lettered_.push_back(expr);
    return {std::string(1, static_cast<char>('a' + index % 26))};
  }

  std::vector<Expr> lettered_;
  bool is_whole_ = true;
};

}  // namespace

std::vector<std::string> sketches_of(const Expr& expr) {
  constexpr int kDeepest = 12;
  std::vector<std::string> sketches;
  for (int depth = 1; depth <= kDeepest && core_of(expr).kind != Expr::Kind::kConstant; ++depth) {
    Sketcher sketcher;
    if (std::string text = sketcher.draw(core_of(expr), depth).text; text.size() > 1)
      sketches.insert(sketches.begin(), text);
    if (sketcher.is_whole()) break;
  }
  return sketches;
}

}  // namespace warpdiff
