#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "generator/ir/program.h"

// The words by which patterns name parts of a program. Stored patterns depend on them.
namespace warpdiff {

using Labels = std::set<std::string, std::less<>>;

inline constexpr const char* kConstantLabel = "const";
inline constexpr const char* kRestrictLabel = "restrict";

// An operation's name, or what kind of value it is.
std::string label_for(const Expr& expr);
// "if", "two-entry loop" and so on.
std::string label_for(const Stmt& stmt);
// The values that a statement itself consumes, each with its role, such as "limit of loop" or "address of cp.async".
std::vector<std::pair<std::string, const Expr*>> consumed_values(const Stmt& stmt);
// "inlined function" or "noinline function".
std::string label_for(const Function& function);

// The kinds of control flow and memory in a program. Straight-line arithmetic on the inputs has none.
Labels constructs_of(const Program& program);
// The families of its operations, apart from conversions.
Labels families_of(const Program& program);
// Both.
Labels vocabulary_of(const Program& program);

Labels shared(const Labels& one, const Labels& other);
// Those of the labels after which divergence may go wrong, each for its own reasons.
Labels unusual_control_in(const Labels& labels);
// The labels of all intrinsics, and of those for which threads count on each other.
const Labels& intrinsic_labels();
const Labels& cooperating_labels();

// A row's family without the words that only tell its variants apart: types, rounding, and which half it takes.
std::string stem_of(const Op& op);

bool is_opaque(const Expr& expr);

}  // namespace warpdiff
