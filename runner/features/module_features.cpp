#include "runner/features/module_features.h"

#include <charconv>

#include "generator/ir/names.h"
#include "runner/compile/cubin.h"
#include "runner/compile/ptx_module.h"
#include "runner/features/facts.h"

namespace warpdiff {
namespace {

// Which program of the module a function belongs to, by the mark that the emitter ends its names with. NVIDIA's own
// routines, such as long division, belong to none.
std::optional<size_t> owner_of(const std::string& symbol, size_t programs) {
  // A function's copy in a kernel's section is called $KERNEL$FUNCTION.
  const std::string name = source_name(symbol.substr(symbol.rfind('$') + 1));
  if (name.starts_with("__")) return std::nullopt;
  if (programs == 1) return 0;
  for (size_t mark = 0; (mark = name.find("_p", mark)) != std::string::npos;) {
    mark += 2;
    size_t position = 0;
    const auto [end, error] = std::from_chars(name.data() + mark, name.data() + name.size(), position);
    if (error == std::errc() && !is_name_part(*end) && position < programs) return position;
  }
  return std::nullopt;
}

}  // namespace

std::vector<CompilerFeatures> module_features(std::span<const Program* const> programs, const CompileResult& compiled,
                                              FeatureNames* names) {
  std::vector<Facts> facts(programs.size(), Facts(names));
  std::vector<InstructionCounts> ptx(programs.size());
  std::vector<InstructionCounts> sass(programs.size());
  for (const PtxPart& function : ptx_parts(compiled.ptx)) {
    const auto owner = function.has_body ? owner_of(std::string(function.name), programs.size()) : std::nullopt;
    if (owner) add_ptx_facts(function.body, facts[*owner], ptx[*owner]);
  }
  for (const CubinFunction& function : functions_in(compiled.cubin)) {
    const auto owner = owner_of(function.symbol, programs.size());
    // A kernel that calls through a pointer gets copies of other programs' functions.
    if (owner && owner == owner_of(function.section, programs.size())) {
      add_sass_facts(function.code, facts[*owner], sass[*owner]);
    }
  }
  std::vector<CompilerFeatures> features;
  for (size_t position = 0; position < programs.size(); ++position) {
    add_lowering_facts(*programs[position], ptx[position], sass[position], facts[position]);
    features.push_back(std::move(facts[position]).features());
  }
  return features;
}

}  // namespace warpdiff
