#include "runner/replay/ptx_builds.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "runner/compile/ptxas.h"
#include "runner/compile/source_text.h"
#include "runner/harness/explain.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

constexpr std::string_view kForPtxas = "-Xptxas=";

}  // namespace

PtxHeader ptx_header_of(std::string_view ptx) {
  if (const std::optional<PtxHeader> header = header_of(parse_ptx(ptx))) return *header;
  throw InputError("it is not PTX, which starts with .version and .target");
}

bool is_ptxas_build(const BuildMode& mode) {
  const std::string& flags = mode.steps.front().flags;
  return mode.steps.size() == 1 && (flags.starts_with(kForPtxas) || flags.starts_with(kRegisterCapFlag));
}

PtxBuilds::PtxBuilds(const std::filesystem::path& file, const FileFlags& flags, Harness& harness)
    : ptx_(read_source(file)) {
  std::vector<std::string> unused;
  for (const UserFlag& flag : parse_user_flags(flags.compiler_flags)) {
    const bool is_for_linker = flag.name.empty() || flag.name == "-rdc" || flag.name == "-dlto" || flag.name == "-lto";
    if (is_for_linker || find_nvcc_flag(flag.name) == nullptr) {
      throw InputError(
          fmt::format("{} cannot be used with a PTX file; give ptxas's own flags as -Xptxas=FLAG", flag.word()));
    }
    if (flag.name == "-Xptxas" && flag.fate() == FlagFate::kForBoth) {
      flags_.push_back(flag.value);
    } else if (flag.name == "-maxrregcount" || flag.name == "-lineinfo") {
      flags_.push_back(flag.word());
    } else if (flag.fate() != FlagFate::kTarget && flag.fate() != FlagFate::kPartOfBuild) {
      unused.push_back(flag.word());
    }
  }
  if (!unused.empty()) note(fmt::format("These act before there is PTX, and are not used: {}", fmt::join(unused, " ")));

  const Testbed& testbed = harness.testbed();
  const std::optional<std::filesystem::path> program = testbed.toolkit.ptxas();
  const int newest = program ? newest_ptx_of_program(*program, testbed.arch) : newest_ptx_of_nvrtc(harness.compiler());
  const PtxHeader header = ptx_header_of(ptx_);
  if (header.version <= newest && !header.is_for_debugging) return;
  PtxListing listing = without_debug_information(parse_ptx(ptx_));
  if (header.is_for_debugging) note("Its debug information is left out, since ptxas would not optimise with it.");
  if (header.version > newest) {
    too_new_ = fmt::format("The file is PTX {}, and ptxas {} takes up to {}", ptx_version_name(header.version),
                           testbed.toolkit.name(), ptx_version_name(newest));
    note(too_new_ + ", so it is read as that.");
    for (PtxStatement& statement : listing) {
      if (statement.text.starts_with(".version")) statement.text = ".version " + ptx_version_name(newest);
    }
  }
  ptx_ = print_ptx_in_place(listing);
}

void PtxBuilds::require_own_version(const std::string& evidence) const {
  if (too_new_.empty()) return;
  throw MachineError(
      fmt::format("{}. Read as that, it fails, which accuses nobody: give a newer --toolkit.\n{}", too_new_, evidence));
}

std::vector<CompileResult> PtxBuilds::make(std::span<const Build> builds, Harness& harness) {
  const Testbed& testbed = harness.testbed();
  std::vector<CompileResult> results;
  for (const Build& build : builds) {
    if (!is_ptxas_build(*build.mode)) {
      results.push_back({.status = CompileResult::kSkipped, .log = "it starts from CUDA source"});
      continue;
    }
    const std::string& own = build.mode->steps.front().flags;
    std::vector<std::string> flags = flags_;
    flags.push_back(own.substr(own.starts_with(kForPtxas) ? kForPtxas.size() : 0));
    if (!build.fuses) flags.emplace_back("--fmad=false");
    const std::optional<std::filesystem::path> program = testbed.toolkit.ptxas();
    results.push_back(program ? assemble_with_program(*program, ptx_, testbed.arch, flags)
                              : assemble_with_nvrtc(harness.compiler(), ptx_, flags));
    if (results.back().status != CompileResult::kCompiled) require_own_version(results.back().log);
  }
  return results;
}

Explanation PtxBuilds::explain(const Failure& failure, const Build& /*build*/, const VerdictIn& verdict_in,
                               Harness& harness) {
  Explanation explanation = try_other_modes(failure, harness.testbed(), verdict_in);
  explanation.stage = "ptxas";
  return explanation;
}

}  // namespace warpdiff
