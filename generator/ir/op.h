#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/feature.h"
#include "generator/ir/scalar.h"
#include "generator/ir/target.h"

namespace warpdiff {

namespace ops {
struct FloatFormat;
}

// The values for which an operand is defined. Generation guards by it and the interpreter checks by it.
struct Domain {
  enum class Kind : uint8_t {
    kAny,
    kRange,    // low <= value <= high, for integers and floats alike; never NaN.
    kDivisor,  // Neither 0 nor, if signed, -1.
    kNotNan,
  };
  Kind kind = Kind::kAny;
  int64_t low = 0;
  int64_t high = 0;
  bool literal = false;  // Must be a constant in the source, as PTX immediates are.

  static constexpr Domain range(int64_t low, int64_t high) { return {Kind::kRange, low, high}; }
};

bool contains(const Domain& domain, Scalar type, Word value);

struct Operand {
  Scalar type;
  Domain domain = {};
  // Where a defined operand is interesting only when small (a count, a bit position): the largest such value, else 0.
  int small_limit = 0;
  // If its bits are numbers of an 8-bit or 16-bit format, and the row takes all their NaNs alike.
  const ops::FloatFormat* format = nullptr;
};

inline constexpr size_t kMaxOperands = 6;
using Operands = std::array<Word, kMaxOperands>;

// Operands inside a row's domains for which the manual allows another result than the row's.
struct Ambiguity {
  std::string_view reason;  // For a report, in whole sentences.
  std::function<bool(const Operands&)> arises;
};

// One row of the operation table: all that any part of warpdiff knows about an operation.
struct Op {
  std::string name;  // "family.type". Saved programs depend on it.
  Scalar result;
  std::vector<Operand> operands;
  // An expression of exactly the result's type, without outer parentheses. It uses each of $0, $1... once.
  std::string cuda;
  // Definitions that `cuda` needs, in order. A module gets each distinct one once.
  std::vector<std::string> helpers;
  Feature feature = Feature::kCore;
  int weight = 1;  // How common it is in real code, from 1 to 10; 0 is never generated.
  Target needs = {};
  // Total: called on any bits, though the result counts only inside the domains. It need not truncate.
  std::function<Word(const Operands&)> meaning;

  std::optional<Ambiguity> ambiguity;
  // If the result's bits are numbers of an 8-bit or 16-bit format.
  const ops::FloatFormat* format = nullptr;
  // For most such rows: `cuda` without the step that makes NaNs canonical. It needs only the last helper.
  std::string cuda_with_any_nan;

  [[nodiscard]] Word evaluate(const Operands& words) const { return truncate(meaning(words), result); }

  // Whether the operand reads the result as the numbers that it is.
  [[nodiscard]] bool gives_numbers_to(const Operand& operand) const {
    return format != nullptr && operand.format == format && operand.type == result;
  }

  [[nodiscard]] std::string_view family() const { return std::string_view(name).substr(0, name.find('.')); }
};

// Every row, in a fixed order. Rows never move, so their addresses identify them.
std::span<const Op> all_ops();
const Op* find_op(std::string_view name);
// The row "family.type", which must exist.
const Op& op_for(std::string_view family, Scalar type);
// The row "cvt.to.from", which exists for any two different scalars.
const Op& conversion(Scalar to, Scalar from);

// The row's own feature and those of its types.
FeatureSet features_of(const Op& op);

}  // namespace warpdiff
