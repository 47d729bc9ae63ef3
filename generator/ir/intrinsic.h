#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "generator/ir/effects.h"

namespace warpdiff {
namespace interp {
class Invocation;
}

// What an intrinsic takes in one position.
struct Parameter {
  enum class Kind : uint8_t {
    kValue,
    kMemory,  // A place, whose address is passed.
    kPolicy,  // A u64 local that holds a cache policy. Its bits are unknown, so nothing else may read it.
  };
  Kind kind = Kind::kValue;
  Operand value = {Scalar::kU32};
  // For generation: any bits that are masked with the first and then given the second make a defined operand.
  Word free_bits = ~Word{0};
  Word set_bits = 0;

  // The rest is for memory.
  Spaces spaces = 0;
  bool reads = false;
  bool writes = false;
  uint32_t bytes = 0;  // From the place on, within its array. 0 if an operand says how many.
  uint32_t alignment = 1;
  bool is_typed = false;     // The place has the type of `value`. Otherwise it is any integer, or a byte of one.
  bool is_constant = false;  // Nothing in the kernel can write it.
};

// Rows of one role take their operands in one order, so that generation and reduction can put one in another's place.
// The operands in brackets are optional.
enum class Role : uint8_t {
  kUnique,            // Known by its name.
  kAtomic,            // place, values
  kRawAtomic,         // memory, values, [policy]
  kCollective,        // [mask], values
  kLoad,              // memory, [policy]
  kStore,             // memory, values, [policy]
  kPrefetch,          // memory, [policy]
  kPolicy,            // values
  kFence,             //
  kSignal,            // flag, value
  kAwait,             // flag, value
  kAsyncCopy,         // to, from, [value], [policy]
  kMbarrierArrive,    // mbarrier
  kMbarrierWait,      // mbarrier, parity
  kBulkLoad,          // to, from, bytes, mbarrier, [policy]
  kBulkStore,         // to, from, bytes, [policy]
  kClusterSync,       //
  kRemoteLoad,        // memory, rank
  kRemoteStore,       // memory, values, rank
  kRemoteAsyncStore,  // memory, values, mbarrier, rank
  kMatrixLoad,        // memory
  kMatrixStore,       // memory, values
  kMatrixProduct,     // values of A, [values of B], values of C, [memory of B]
};

// Another row with the same meaning, which takes a plainer way through the compiler. It takes the same operands, but
// for a policy.
struct Fallback {
  std::string row = {};
  std::string kind = {};  // What stored patterns call the rows that take this one's way.
  std::string_view in_words = {};
};

// One row of the table of intrinsics: all that any part of warpdiff knows about it.
struct IntrinsicRow {
  // As the text form writes it; saved programs depend on it. Rows of one name differ in their first operand's type.
  std::string name;
  std::string_view label;  // What titles and stored patterns call its kind.
  Role role = Role::kUnique;
  Feature feature = Feature::kCore;
  int weight = 1;
  Target needs = {};

  std::vector<Scalar> results = {};
  std::vector<Parameter> parameters = {};
  bool gives_policy = false;
  // Threads may apply it to one address with different operands, in any order, if they drop its results.
  bool commutes = false;
  Effects effects = {};

  Fallback fallback = {};
  // An expression in which $0, $1... are the operands. It gives the result; several results follow the operands.
  std::string cuda = {};
  std::vector<std::string> helpers = {};
  // If set, the row takes any scalars, and this gives `cuda` for their types.
  std::string (*variadic_cuda)(std::span<const Expr> operands) = nullptr;

  // Its meaning. The interpreter has checked the domains, the memory operands and the convergence.
  std::function<void(interp::Invocation&)> run = {};

  [[nodiscard]] bool takes_policy() const {
    return !parameters.empty() && parameters.back().kind == Parameter::Kind::kPolicy;
  }
  [[nodiscard]] const Parameter& parameter(size_t position) const {
    static constexpr Parameter kAnyScalar;
    return position < parameters.size() ? parameters[position] : kAnyScalar;
  }
};

// Every row, the plainest of each role first. Rows never move, so their addresses identify them.
std::span<const IntrinsicRow> all_intrinsics();
// The row of that name whose first operand has that type, or else its first row. Null for an unknown name.
const IntrinsicRow* find_intrinsic(std::string_view name, Scalar first_operand = Scalar::kU32);
// The same for a name that must exist.
const IntrinsicRow& intrinsic_named(std::string_view name, Scalar first_operand = Scalar::kU32);

// The row's own feature and those of its types.
FeatureSet features_of(const IntrinsicRow& row);

}  // namespace warpdiff
