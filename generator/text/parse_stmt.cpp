#include <fmt/format.h>

#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/text/parse_body.h"
#include "generator/text/words.h"

namespace warpdiff::text {
namespace {

class StatementParser {
 public:
  explicit StatementParser(const BodyContext& context) : context_(context), tokens_(context.tokens) {}

  Block statements() {
    Block block;
    tokens_.skip_blank_lines();
    while (!tokens_.at("}") && !tokens_.at("case") && !tokens_.at("default")) {
      if (tokens_.at(Token::Kind::kFileEnd)) tokens_.fail_expecting("'}'");
      block.push_back(statement());
      tokens_.end_line();
    }
    return block;
  }

 private:
  Expr expression() { return parse_expression(context_); }

  Expr parenthesised() {
    tokens_.expect("(");
    Expr inside = expression();
    tokens_.expect(")");
    return inside;
  }

  Block braced() {
    tokens_.expect("{");
    Block block = statements();
    tokens_.expect("}");
    return block;
  }

  Stmt statement() {
    const int line = tokens_.peek().line;
    if (++depth_ > kMaxNesting) tokens_.fail_at(line, fmt::format("statements nest at most {} deep", kMaxNesting));
    context_.statement_lines.push_back(line);
    Stmt stmt = labelled();
    --depth_;
    return stmt;
  }

  Stmt labelled() {
    std::string label;
    if (tokens_.at_name() && tokens_.at(":", 1)) {
      label = tokens_.name();
      tokens_.next();
    }
    if (const auto form = kLoopWords.find(tokens_.peek().text)) return {loop(std::move(label), *form)};
    if (tokens_.accept("switch")) return {selection(std::move(label))};
    const bool is_lambda = tokens_.at("{", 1) && tokens_.accept("lambda");
    if (tokens_.at("{")) return {Scope{std::move(label), is_lambda, braced()}};
    if (!label.empty()) tokens_.fail_expecting("a loop, a switch or a block after the label");
    return tokens_.accept("if") ? Stmt{branch()} : simple();
  }

  Stmt simple() {
    if (const auto kind = kJumpWords.find(tokens_.peek().text)) {
      tokens_.next();
      if (tokens_.at_line_end()) tokens_.fail_expecting("a label");
      return {Jump{*kind, std::string(tokens_.name())}};
    }
    if (tokens_.accept("return")) return {tokens_.at_line_end() ? Return{} : Return{expression()}};
    if (tokens_.accept("@launch")) return {launch()};
    if (at_intrinsic()) return {intrinsic({})};
    if (find_scalar(tokens_.peek().text)) tokens_.fail_expecting("a statement (locals are declared before the first)");
    std::vector<Expr> places = {expression()};
    if (places[0].is_call() && !tokens_.at("=")) return {Evaluate{std::move(places[0])}};
    while (places.size() < kMaxDeclarations && tokens_.accept(",")) places.push_back(expression());
    tokens_.expect("=");
    if (at_intrinsic()) return {intrinsic(std::move(places))};
    if (places.size() > 1) tokens_.fail_expecting("an intrinsic with several results");
    return {Assign{std::move(places[0]), expression()}};
  }

  If branch() {
    If result = {parenthesised(), braced()};
    if (!tokens_.accept("else")) return result;
    if (tokens_.at("if")) {
      result.else_body.push_back(statement());
    } else {
      result.else_body = braced();
    }
    return result;
  }

  void loop_header(Loop& loop) {
    tokens_.expect("(");
    loop.counter = tokens_.name();
    tokens_.expect("=");
    loop.start = expression();
    tokens_.expect(";");
    tokens_.expect(loop.counter);
    const bool counts_down = tokens_.accept(">");
    if (!counts_down) tokens_.expect("<");
    loop.limit = expression();
    if (tokens_.accept("&&")) loop.condition = expression();
    tokens_.expect(";");
    tokens_.expect(loop.counter);
    tokens_.expect(counts_down ? "-=" : "+=");
    if (tokens_.at("(")) loop.stride = parenthesised();
    const int size = loop.stride ? 1 : tokens_.count();
    loop.step = counts_down ? -size : size;
    tokens_.expect(")");
  }

  Loop loop(std::string label, Loop::Form form) {
    tokens_.next();
    Loop result = {.label = std::move(label), .form = form};
    loop_header(result);
    if (tokens_.accept("unroll")) {
      result.unroll = 0;
      if (tokens_.accept("(")) {
        result.unroll = tokens_.count();
        tokens_.expect(")");
      }
    }
    if (tokens_.accept("skip")) {
      result.side_entry = parenthesised();
      result.head = braced();
      tokens_.expect("then");
    }
    result.body = braced();
    return result;
  }

  Switch selection(std::string label) {
    Switch result = {std::move(label), parenthesised(), {}};
    tokens_.expect("{");
    tokens_.skip_blank_lines();
    while (!tokens_.accept("}")) {
      std::optional<Word> value;
      if (!tokens_.accept("default")) {
        tokens_.expect("case");
        value = tokens_.value_of(tokens_.next(), result.value.type.scalar);
      }
      tokens_.expect(":");
      result.cases.push_back({value, statements()});
    }
    return result;
  }

  ChildLaunch launch() {
    ChildLaunch result;
    tokens_.expect("(");
    result.blocks = expression();
    tokens_.expect(",");
    result.threads = expression();
    if (tokens_.accept(",")) {
      const auto stream = kStreamWords.find(tokens_.peek().text);
      if (!stream) tokens_.fail_expecting("'tail' or 'fire_and_forget'");
      tokens_.next();
      result.stream = *stream;
    }
    tokens_.expect(")");
    result.call = expression();
    return result;
  }

  // A warp operation reads like an expression, so it may stand in parentheses.
  bool at_intrinsic() {
    size_t ahead = 0;
    while (ahead < kMaxNesting && tokens_.at("(", ahead)) ++ahead;
    const Token token = tokens_.peek(ahead);
    const bool may_name_one = token.kind == Token::Kind::kIntrinsic || token.kind == Token::Kind::kOperation;
    return may_name_one && find_intrinsic(token.text) != nullptr;
  }

  Intrinsic intrinsic(std::vector<Expr> results) {
    if (tokens_.accept("(")) {
      Intrinsic inside = intrinsic(std::move(results));
      tokens_.expect(")");
      return inside;
    }
    const std::string_view name = tokens_.next().text;
    std::vector<Expr> operands = parse_arguments(context_);
    const IntrinsicRow& row = intrinsic_named(name, operands.empty() ? Scalar::kU32 : operands[0].type.scalar);
    return {&row, std::move(operands), std::move(results)};
  }

  const BodyContext& context_;
  Tokens& tokens_;
  int depth_ = 0;
};

}  // namespace

Block parse_statements(const BodyContext& context) { return StatementParser(context).statements(); }

}  // namespace warpdiff::text
