#include <fmt/format.h>

#include "generator/ir/build.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/text/parse_body.h"

namespace warpdiff::text {
namespace {

int height_of(const Expr& expr) {
  int below = 0;
  for (const Expr& operand : expr.operands) below = std::max(below, height_of(operand));
  return below + 1;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(const BodyContext& context) : context_(context), tokens_(context.tokens) {}

  Expr expression() { return choice_after(unary()); }

  std::vector<Expr> arguments() {
    std::vector<Expr> list;
    tokens_.expect("(");
    if (tokens_.accept(")")) return list;
    do {
      if (list.size() == kMaxDeclarations) tokens_.fail("too many operands");
      list.push_back(expression());
    } while (tokens_.accept(","));
    tokens_.expect(")");
    return list;
  }

 private:
  void check_nesting(int depth) const {
    if (depth > kMaxNesting) tokens_.fail(fmt::format("expressions nest at most {} deep", kMaxNesting));
  }

  // One level of the tree can take two of the text, an operand and its parentheses.
  void descend() { check_nesting(++depth_ / 2); }

  Expr choice_after(Expr condition) {
    if (!tokens_.accept("?")) return condition;
    descend();
    Expr if_true = expression();
    tokens_.expect(":");
    Expr if_false = expression();
    --depth_;
    return choose(std::move(condition), std::move(if_true), std::move(if_false));
  }

  Expr unary() {
    descend();
    Expr result = tokens_.accept("&") ? address() : postfix(primary());
    --depth_;
    return result;
  }

  Expr address() {
    const Pointer kind = tokens_.accept("const") ? Pointer::kConst : Pointer::kMutable;
    return address_of(postfix(primary()), kind);
  }

  Expr postfix(Expr base) {
    int steps = 0;
    while (tokens_.at("[") || tokens_.at(".")) {
      check_nesting(++steps);
      base = tokens_.next().text == "[" ? indexed(std::move(base)) : field_of(std::move(base));
    }
    // The tree has grown here with no descent to count.
    if (steps > 0) check_nesting(height_of(base));
    return base;
  }

  Expr indexed(Expr base) {
    if (!base.type.is_array() && !base.type.is_pointer()) tokens_.fail(type_name(base.type) + " cannot be indexed");
    Expr index = expression();
    tokens_.expect("]");
    return element(std::move(base), std::move(index));
  }

  Expr field_of(Expr base) {
    const std::string_view name = tokens_.name();
    const Record* record = base.type.is_record() ? find_named(context_.program.records, base.type.record) : nullptr;
    const Field* field = record != nullptr ? find_named(record->fields, name) : nullptr;
    if (field == nullptr) tokens_.fail(fmt::format("{} has no field {}", type_name(base.type), quote(name)));
    return member(std::move(base), *field);
  }

  Expr primary() {
    if (tokens_.at(Token::Kind::kNumber)) return number();
    if (tokens_.at(Token::Kind::kOperation)) return application();
    if (tokens_.at(Token::Kind::kIntrinsic)) return intrinsic();
    if (tokens_.accept("true")) return constant(Scalar::kBool, 1);
    if (tokens_.accept("false")) return constant(Scalar::kBool, 0);
    if (tokens_.accept("(")) return parenthesised();
    if (!tokens_.at_name()) tokens_.fail_expecting("an expression");
    if (!tokens_.at("(", 1)) return named_variable();
    const Function& callee = function();
    return call(callee, arguments());
  }

  Expr number() {
    const Token token = tokens_.next();
    const Scalar type = find_scalar(token.text.substr(token.text.find(':') + 1)).value_or(Scalar::kI32);
    return constant(type, tokens_.value_of(token, type));
  }

  Expr named_variable() {
    const std::string_view name = tokens_.name();
    const auto found = context_.variables.find(name);
    if (found == context_.variables.end()) tokens_.fail("unknown variable " + quote(name));
    return variable(*found->second);
  }

  const Function& function() {
    const std::string_view name = tokens_.name();
    const Function* found = find_named(context_.program.functions, name);
    if (found == nullptr) tokens_.fail("unknown function " + quote(name));
    return *found;
  }

  [[noreturn]] void fail_on_unknown(std::string_view name, std::string_view kind) const {
    if (find_intrinsic(name) != nullptr) tokens_.fail(quote(name) + " must be a statement, or the whole value of one");
    tokens_.fail(fmt::format("unknown {} {}", kind, quote(name)));
  }

  Expr application() {
    const std::string_view name = tokens_.next().text;
    const Op* op = find_op(name);
    if (op == nullptr) fail_on_unknown(name, "operation");
    return operation(*op, arguments());
  }

  Expr intrinsic() {
    const std::string_view written = tokens_.next().text;
    const std::string_view name = written.substr(1);
    if (const BuiltinInfo* row = find_named(kBuiltins, name)) return builtin(row->builtin);
    if (name == "byte") return {.kind = Expr::Kind::kByte, .type = {Scalar::kU8}, .operands = arguments()};
    const SpaceOp* row = find_named(kSpaceOps, name);
    if (row == nullptr) fail_on_unknown(written, "intrinsic");
    Expr result = {.kind = Expr::Kind::kSpace, .name = std::string(name), .operands = arguments()};
    if (result.operands.empty()) tokens_.fail(quote(written) + " takes a pointer");
    result.type = row->is_query ? Type{Scalar::kBool} : result.operands[0].type;
    return result;
  }

  Expr parenthesised() {
    Expr first = unary();
    const bool chooses_function = tokens_.at("?") && tokens_.at(":", 2) &&
                                  find_named(context_.program.functions, tokens_.peek(1).text) != nullptr;
    if (chooses_function) return call_either(std::move(first));
    Expr result = choice_after(std::move(first));
    tokens_.expect(")");
    return result;
  }

  Expr call_either(Expr condition) {
    tokens_.expect("?");
    Expr result = call(function(), {});
    result.kind = Expr::Kind::kCallEither;
    tokens_.expect(":");
    result.other_name = function().name;
    tokens_.expect(")");
    result.operands = arguments();
    result.operands.insert(result.operands.begin(), std::move(condition));
    return result;
  }

  const BodyContext& context_;
  Tokens& tokens_;
  int depth_ = 0;
};

}  // namespace

Expr parse_expression(const BodyContext& context) { return ExpressionParser(context).expression(); }

std::vector<Expr> parse_arguments(const BodyContext& context) { return ExpressionParser(context).arguments(); }

}  // namespace warpdiff::text
