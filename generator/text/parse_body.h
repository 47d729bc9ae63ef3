#pragma once

#include <vector>

#include "generator/ir/place.h"
#include "generator/text/tokens.h"

namespace warpdiff::text {

// What the statements of one function are read against. Types are inferred here and checked later, by validate.
struct BodyContext {
  Tokens& tokens;
  const Program& program;
  const VariableTable& variables;
  std::vector<int>& statement_lines;  // Gains one for each statement, in the order of for_each_stmt.
};

Expr parse_expression(const BodyContext& context);

// With their parentheses.
std::vector<Expr> parse_arguments(const BodyContext& context);

// Up to a closing brace, which stays.
Block parse_statements(const BodyContext& context);

}  // namespace warpdiff::text
