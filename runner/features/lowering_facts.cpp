#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "generator/ir/walk.h"
#include "runner/features/facts.h"

namespace warpdiff {
namespace {

// The usual way of an operation through the stages.
struct Lowering {
  std::string_view family;
  std::string_view ptx;
  std::array<std::string_view, 5> sass = {};  // Any of these; none if it has no instruction of its own.
};

constexpr auto kLowerings = std::to_array<Lowering>({
    {"add", "add"},
    {"add_nsw", "add"},
    {"sub", "sub"},
    {"sub_nsw", "sub"},
    {"mul", "mul"},
    {"mul_nsw", "mul"},
    {"mulhi", "mul.hi"},
    {"mul24", "mul24"},
    {"div", "div"},
    {"rem", "rem"},
    {"neg", "neg"},
    {"neg_nsw", "neg"},
    {"abs_nsw", "abs"},
    {"abs", "abs", {"IABS"}},
    {"min", "min", {"IMNMX", "VIMNMX", "FMNMX", "HMNMX2"}},
    {"max", "max", {"IMNMX", "VIMNMX", "FMNMX", "HMNMX2"}},
    {"and", "and", {"LOP3", "ULOP3", "PLOP3"}},
    {"or", "or", {"LOP3", "ULOP3", "PLOP3"}},
    {"xor", "xor", {"LOP3", "ULOP3", "PLOP3"}},
    {"not", "not", {"LOP3", "ULOP3", "PLOP3"}},
    {"shl", "shl", {"SHF", "USHF"}},
    {"shr", "shr", {"SHF", "USHF"}},
    {"select", "selp", {"SEL", "FSEL", "USEL"}},
    {"popc", "popc", {"POPC", "UPOPC"}},
    {"clz", "clz", {"FLO", "UFLO"}},
    {"brev", "brev", {"BREV", "UBREV"}},
    {"byte_perm", "prmt", {"PRMT", "UPRMT"}},
    {"sad", "sad", {"VABSDIFF"}},
    {"dp4a", "dp4a", {"IDP"}},
    {"sqrt", "sqrt", {"MUFU"}},
    {"fma", "fma", {"FFMA", "DFMA", "HFMA2"}},
});

// An instruction that does the work of several, and the words in the names of those that ask for it outright.
struct Compound {
  std::string_view instruction;
  std::array<std::string_view, 4> asked_by = {};
};

constexpr auto kPtxCompounds = std::to_array<Compound>({
    {"bfe", {"bfe"}},
    {"bfi", {"bfi"}},
    {"shf", {"shf", "funnelshift"}},
    {"mul.hi", {"mul", "mad"}},
    {"abs", {"abs"}},
    {"min", {"min"}},
    {"max", {"max"}},
});

constexpr auto kSassCompounds = std::to_array<Compound>({
    {"VIMNMX3"},
    {"VIADDMNMX"},
    {"VABSDIFF", {"sad", "vabsdiff"}},
    {"SGXT", {"szext"}},
    {"BMSK", {"bmsk"}},
    {"IABS", {"abs", "div", "rem"}},
    {"IDP", {"dp2a", "dp4a"}},
});

constexpr auto kConvergence = std::to_array<std::string_view>({"BSSY", "BREAK", "WARPSYNC", "YIELD", "BMOV"});

// By name, with their families.
std::map<std::string_view, std::string_view> operations_in(const Program& program) {
  std::map<std::string_view, std::string_view> operations;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.op != nullptr) operations.emplace(expr.op->name, expr.op->family());
    });
  });
  return operations;
}

template <typename ByName>
void add_fused(std::span<const Compound> compounds, const ByName& earlier, const InstructionCounts& later,
               Facts& facts) {
  for (const Compound& compound : compounds) {
    const auto asks = [&](const auto& named) {
      return std::ranges::any_of(compound.asked_by, [&](std::string_view word) {
        return !word.empty() && named.first.find(word) != std::string_view::npos;
      });
    };
    if (later.contains(compound.instruction) && std::ranges::none_of(earlier, asks)) {
      facts.add(FactKind::kFused, fmt::format("into {}", compound.instruction));
    }
  }
}

void add_amount(FactKind kind, std::string_view name, const InstructionCounts& counts, Facts& facts) {
  const auto count = counts.find(name);
  if (count != counts.end()) facts.add(kind, fmt::format("{} or more {}", std::bit_floor(count->second), name));
}

}  // namespace

void add_lowering_facts(const Program& program, const InstructionCounts& ptx, const InstructionCounts& sass,
                        Facts& facts) {
  const auto operations = operations_in(program);
  const auto is_in_sass = [&](std::string_view name) { return sass.contains(name); };
  for (const auto& [name, family] : operations) {
    const auto* usual = std::ranges::find(kLowerings, family, &Lowering::family);
    if (usual == kLowerings.end()) continue;
    if (!ptx.contains(usual->ptx)) {
      facts.add(FactKind::kVanished, fmt::format("{} before PTX", name));
    } else if (!usual->sass.front().empty() && std::ranges::none_of(usual->sass, is_in_sass)) {
      facts.add(FactKind::kVanished, fmt::format("{} before SASS", name));
    }
  }
  add_fused(kPtxCompounds, operations, ptx, facts);
  add_fused(kSassCompounds, ptx, sass, facts);
  for (const std::string_view name : kConvergence) add_amount(FactKind::kConvergence, name, sass, facts);
  // Where PTX keeps nothing in local memory, what ptxas stores there is registers.
  if (!ptx.contains("st.local") && !ptx.contains("cvta.local")) add_amount(FactKind::kSpill, "STL", sass, facts);
}

}  // namespace warpdiff
