#include "corpus/patterns/pattern.h"

#include <fmt/format.h>

#include <map>

#include "generator/ir/intrinsic.h"

namespace warpdiff {
namespace {

constexpr std::string_view kHow = "use `__byte_perm(x, 0, s)`, where `s` is 0x3210 read from memory";

class TreeWriter {
 public:
  std::string write(const PatternNode& node) {
    std::string text = node.labels.empty() ? letter(node.twin) : write_labelled(node);
    if (node.is_cut) cut_ = text;
    return text;
  }
  [[nodiscard]] const std::string& cut() const { return cut_; }

 private:
  std::string write_labelled(const PatternNode& node) {
    const std::string& label = node.labels.front();
    const Op* op = find_op(label);
    const bool family_says_enough = op != nullptr && op->family() != "cvt";
    std::string text = family_says_enough ? std::string(op->family()) : label;
    if (node.operands.empty()) return text;
    std::vector<std::string> operands;
    operands.reserve(node.operands.size());
    for (const PatternNode& operand : node.operands) operands.push_back(write(operand));
    return fmt::format("{}({})", text, fmt::join(operands, ", "));
  }

  std::string letter(int twin) {
    if (const auto known = twins_.find(twin); known != twins_.end()) return known->second;
    std::string name(1, static_cast<char>('a' + letters_used_++ % 26));
    if (twin != 0) twins_[twin] = name;
    return name;
  }

  int letters_used_ = 0;
  std::map<int, std::string> twins_;
  std::string cut_;
};

std::string_view fallback_in_words(std::string_view kind) {
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (row.fallback.kind == kind) return row.fallback.in_words;
  }
  return "plainer code";
}

int count_cuts(const PatternNode& node) {
  int cuts = node.is_cut ? 1 : 0;
  for (const PatternNode& operand : node.operands) cuts += count_cuts(operand);
  return cuts;
}

}  // namespace

bool is_well_formed(const Pattern& pattern) {
  const bool is_opaque = hides_a_value(pattern.remedy);
  const PatternNode& tree = pattern.tree;
  return !tree.labels.empty() && tree.operands.empty() != is_opaque && count_cuts(tree) == (is_opaque ? 1 : 0);
}

std::string describe_tree(const PatternNode& tree) { return TreeWriter().write(tree); }

std::string describe_workaround(const Pattern& pattern) {
  TreeWriter writer;
  const std::string tree = writer.write(pattern.tree);
  const std::string place =
      pattern.tree.is_cut ? fmt::format("the result of `{}`", tree) : fmt::format("`{}` in `{}`", writer.cut(), tree);
  switch (pattern.remedy) {
    case Remedy::kOpaque: return fmt::format("Hide {} from the compiler: {}.", place, kHow);
    case Remedy::kOpaqueLane:
      return fmt::format("Make {} seem to differ between threads: {} by each thread.", place, kHow);
    case Remedy::kNoUnroll: return fmt::format("Put `#pragma unroll 1` before the {}.", tree);
    case Remedy::kNoInline: return "Declare the device functions `__noinline__`.";
    case Remedy::kNoRestrict: return "Remove `__restrict__` from the kernel's parameters.";
    case Remedy::kFallback: return fmt::format("Replace each `{}` by {}.", tree, fallback_in_words(tree));
    case Remedy::kPlainSpelling: return fmt::format("Write the code without the {}.", tree);
    case Remedy::kInline: break;
  }
  return "Remove `__noinline__` from the device functions.";
}

}  // namespace warpdiff
