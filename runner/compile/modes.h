#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/target.h"
#include "runner/compile/toolkit.h"

namespace warpdiff {

enum class Tool : uint8_t {
  kNvrtc,    // From source to a cubin, or to the PTX or LTO IR that the next step takes.
  kInliner,  // From PTX to PTX; warpdiff's own.
  kPtxas,    // From PTX to a cubin; the one inside NVRTC.
  kLinker,   // From a relocatable cubin or LTO IR to a cubin; nvJitLink.
  kNvcc,     // From source to a cubin.
};

inline constexpr auto kToolNames =
    std::to_array<std::string_view>({"NVRTC", "inliner", "NVRTC's ptxas", "nvJitLink", "nvcc"});
constexpr std::string_view name_of(Tool tool) { return kToolNames[static_cast<size_t>(tool)]; }

struct Step {
  Tool tool = Tool::kNvrtc;
  std::string flags = {};  // Separated by spaces.
  Arch arch = {};          // If it is not the one that was asked for.
  bool is_tested = true;   // False where nobody builds like this, so that its failures are not to be filed.

  [[nodiscard]] Arch arch_or(Arch asked_for) const { return arch == Arch() ? asked_for : arch; }
};

// One way to build a program. All of them must give the same results.
struct BuildMode {
  std::string name;  // In --builds and in stored findings.
  std::vector<Step> steps;
  bool taints = false;     // Its first step changes what later optimised compiles in the same process produce.
  int oldest_toolkit = 0;  // 1209 for 12.9.
  // Above 0 for a build that takes another path than O3's. A campaign hunts in it with batches of its own, and at first
  // gives it a share of the cores by this weight.
  int hunting_weight = 0;

  // BuildTable sets these.
  std::string without_ptxas_optimiser = "ptxas-O0";  // The build whose passing puts the blame on ptxas.
  bool is_derived = false;

  [[nodiscard]] bool is_hunted() const { return hunting_weight > 0; }
  [[nodiscard]] bool uses(Tool tool) const;
  // Its code is for an architecture of its own, and is never run.
  [[nodiscard]] bool only_compiles() const { return steps.back().arch != Arch(); }
  // Those of all steps, for a person.
  [[nodiscard]] std::string flags() const;
};

// The builds that can be named. Each hunted one that runs brings NAME-O0, in which ptxas does not optimise.
class BuildTable {
 public:
  explicit BuildTable(std::vector<BuildMode> rows);

  [[nodiscard]] std::span<const BuildMode> all() const { return rows_; }
  // InputError, listing the builds, if there is none of that name.
  [[nodiscard]] const BuildMode& named(std::string_view name) const;

 private:
  std::vector<BuildMode> rows_;
};

// In --builds: the interpreter, in the place of G.
inline constexpr std::string_view kReferenceBuild = "reference";

std::vector<BuildMode> standard_rows();
const BuildTable& standard_builds();
inline const BuildMode& mode_named(std::string_view name) { return standard_builds().named(name); }

// What the toolkit lacks for it, such as "it has no nvcc". Empty if nothing.
std::string obstacle_to_building(const Toolkit& toolkit, const BuildMode& mode);
inline bool can_build(const Toolkit& toolkit, const BuildMode& mode) {
  return obstacle_to_building(toolkit, mode).empty();
}
// InputError, saying that, unless it can.
void require_build(const Toolkit& toolkit, const BuildMode& mode);

}  // namespace warpdiff
