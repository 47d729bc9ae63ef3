#pragma once

#include <functional>
#include <map>
#include <vector>

#include "generator/sweep/draft.h"
#include "generator/sweep/junctions.h"

namespace warpdiff {

// The rows of one family that take one kind of value.
struct Family {
  std::vector<Socket> sockets;
  std::string_view op_class = {};

  [[nodiscard]] const Op& first() const { return *sockets.front().op; }
  [[nodiscard]] bool is_everyday() const;
  // Mostly one that takes that very type, and seldom a count or a divisor.
  [[nodiscard]] Socket socket_for(Scalar type, Rng& rng) const;
};

// The families for each kind of value. Casts are left out: chains put those between their junctions.
using Vocabulary = std::map<Scalar, std::vector<Family>>;
Vocabulary vocabulary_for(const GenerationOptions& options);

// Grows one random expression, remembering its parts so that it can use them again.
class Chain {
 public:
  // Where the run-time values come from.
  using Source = std::function<Expr(Scalar)>;

  Chain(Draft& draft, const Vocabulary& vocabulary, Source source);

  // A run-time value, of a common type most often.
  Expr start();
  // `value` after that many more operations, not counting casts and guards.
  Expr extend(Expr value, int operations);
  // `value`, or else a run-time value, after one operation of a class that the vocabulary has.
  Expr through(std::string_view op_class, std::optional<Expr> value);
  // Narrow values worked on in a wider type, as fixed-point and multi-word code does.
  Expr widened(int operations);
  // Two results of like operations on much the same operands, which a compiler may take for one.
  std::array<Expr, 2> siblings_of(const Expr& value);
  // A comparison of `value` with something.
  Expr condition_on(Expr value);
  // Lets later operations use `value`, a variable that holds what came before, in place of the earlier results.
  void continue_from(const Expr& value) { results_ = {value}; }

 private:
  Scalar random_type();
  Expr cast(Expr value, Scalar to);
  Expr perhaps_cast(Expr value);
  const Family& next_family(Scalar type, const ops::FloatFormat* format = nullptr);
  const Family& family_after(const Expr& value);
  std::vector<Expr> operands_around(const Socket& socket, Expr value);
  Expr junction(Expr value, const Family& family);
  Expr leaf(Scalar type);
  Expr some_constant(const Operand& operand);
  Expr side(const Operand& operand);
  std::optional<Expr> one_of(const std::vector<Expr>& earlier, Scalar type);

  Draft& draft_;
  Rng& rng_;
  const Vocabulary& vocabulary_;
  Source source_;
  int rare_percent_;              // The chance that a junction is not an everyday operation.
  int constant_percent_;          // The chance that an operand beside the chain is a constant.
  std::optional<Feature> theme_;  // If set, the one feature that rare junctions come from.
  std::optional<Word> last_constant_;
  std::string_view last_family_;
  std::optional<Scalar> widened_from_;  // While the chain stays in the type it was widened to.
  int branches_left_ = 1;
  std::vector<Expr> leaves_;
  std::vector<Expr> results_;
};

}  // namespace warpdiff
