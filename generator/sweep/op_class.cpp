#include "generator/sweep/op_class.h"

#include <algorithm>

namespace warpdiff {
namespace {

struct NamedClass {
  std::string_view name;
  std::vector<std::string_view> words;  // One of them is part of the family's name.
};

}  // namespace

std::string_view class_of(const Op& op) {
  if (op.feature == Feature::kPacked || op.feature == Feature::kVideo || op.feature == Feature::kDpx) return "packed";
  if (op.feature == Feature::kHalf) return "half";
  if (op.result == Scalar::kBool) return "comparison";
  if (is_float(op.result) || is_float(op.operands.front().type)) return "float";
  // The first that fits.
  static const std::vector<NamedClass> classes = {
      {"carry", {"addc", "subc", "madc", "_cc", "128"}},
      {"selection", {"sel", "slct", "set", "if_", "cnot"}},
      {"product", {"mul", "mad", "dp"}},
      {"quotient", {"div", "rem"}},
      {"clamp", {"cvt", "sat", "szext"}},
      {"bit count", {"clz", "ffs", "fns", "popc", "bfind"}},
      {"shift", {"sh", "bfe", "bfi", "bmsk"}},
      {"permutation", {"prmt", "perm", "bswap", "pack", "brev"}},
      {"extreme", {"min", "max", "abs", "sad"}},
      {"sum", {"add", "sub", "neg"}},
  };
  const auto is_in_name = [&](std::string_view word) { return op.family().find(word) != std::string_view::npos; };
  for (const auto& [name, words] : classes) {
    if (std::ranges::any_of(words, is_in_name)) return name;
  }
  return "logic";
}

}  // namespace warpdiff
