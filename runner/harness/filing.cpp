#include "runner/harness/filing.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/triage/naming.h"
#include "generator/emit/emit.h"
#include "generator/interp/interpret.h"
#include "reports/bug_report.h"
#include "reports/changed_lines.h"
#include "reports/differences.h"
#include "reports/evidence_files.h"
#include "runner/harness/reproduce.h"
#include "runner/harness/symptoms.h"
#include "runner/process/run_program.h"
#include "runner/process/temporary_folder.h"
#include "runner/replay/launch_comment.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

std::string disassemble(const Bytes& cubin, const Toolkit& toolkit) {
  std::optional<fs::path> nvdisasm = toolkit.tool("nvdisasm");
  if (!nvdisasm) nvdisasm = find_on_path("nvdisasm");
  if (!nvdisasm || cubin.empty()) return "";
  const TemporaryFolder scratch;
  write_file(scratch.path() / "kernel.cubin", std::string(cubin.begin(), cubin.end()));
  const ProgramResult listing = run_program({*nvdisasm, "-c", "kernel.cubin"}, scratch.path(), std::chrono::minutes(1));
  return listing.succeeded() ? listing.output : "";
}

Differences differences_of(const Dossier& finding, const Outputs& expected, Harness& harness) {
  std::vector<BuildOutputs> builds;
  for (const std::string& build : Labels{kDebugBuild, finding.failure.build}) {
    const Watch watch = {.launches_each = tries_for(finding.rate, finding.failure), .outputs = true};
    const Observation all = harness.observe(finding.reduced, finding.neighbours, harness.testbed().mode(build), watch);
    const Observation& seen = all.worst(digest_of(expected));
    if (seen.outcome.verdict == Verdict::kAgree) builds.push_back({build, seen.outputs});
  }
  return find_differences(finding.reduced, expected, builds);
}

// For the stage "ptxas" there is PTX even if the compile fails.
Listing listing_of(const CompileResult& compiled, CompileRequest request, const Dossier& finding, Harness& harness) {
  Listing listing = {request.mode->name, compiled.ptx, disassemble(compiled.cubin, harness.testbed().toolkit)};
  if (listing.ptx.empty() && finding.explanation.stage == "ptxas") {
    request.ptx_only = true;
    listing.ptx = harness.compiler().compile(request).ptx;
  }
  return tidied(listing);
}

// The failing build with the workaround, or another that takes the same PTX. Failing those any that passes, -G last.
Listing nearest_passing(const Dossier& finding, const Listing& failing, Harness& harness) {
  const auto listing_in = [&](const std::string& build, const Program& program) {
    CompileRequest request = request_for(finding.neighbours.around(program));
    request.mode = &harness.testbed().mode(build);
    request.want_ptx = true;
    return listing_of(harness.compiler().compile(request), request, finding, harness);
  };
  std::vector<std::string> passing;
  for (const BuildVerdict& one : finding.explanation.builds) {
    if (is_pass(one.verdict)) passing.push_back(one.build);
  }
  std::vector<Listing> candidates;
  if (finding.cured) candidates.emplace_back(listing_in(finding.failure.build, *finding.cured)).is_cured = true;
  const std::string& unoptimised = harness.testbed().mode(finding.failure.build).without_ptxas_optimiser;
  if (std::ranges::count(passing, unoptimised) > 0) candidates.push_back(listing_in(unoptimised, finding.reduced));
  if (candidates.empty()) {
    std::ranges::stable_partition(passing, [](const std::string& build) { return build != kDebugBuild; });
    return passing.empty() ? Listing() : listing_in(passing.front(), finding.reduced);
  }
  return std::ranges::min(candidates, {}, [&](const Listing& other) {
    const auto code = telling_code(finding.explanation.stage, failing, other);
    // The same code says nothing, so none counts as most.
    return changed_instructions(failing.*code, other.*code).count() - 1;
  });
}

Evidence gather_evidence(const Dossier& finding, const Outputs& expected, Harness& harness) {
  const Testbed& testbed = harness.testbed();
  const BuildMode& mode = testbed.mode(finding.failure.build);
  const Verdict verdict = finding.failure.outcome.verdict;
  CompileRequest request = request_for(finding.neighbours.around(finding.reduced));
  request.mode = &mode;
  request.want_ptx = true;
  Evidence evidence = {.kernel = request.source, .target = mode.steps.front().arch_or(testbed.arch)};
  for (const ToolCall& call : pipeline_of(mode, testbed.toolkit, testbed.arch, request.linkage)) {
    if (call.tool == Tool::kNvrtc) evidence.nvrtc_flags = call.flags;
    if (call.tool != Tool::kInliner) evidence.steps.push_back({std::string(name_of(call.tool)), call.flags});
  }
  const CompileResult compiled =
      verdict == Verdict::kCompilerTimeout ? CompileResult() : harness.compiler().compile(request);
  evidence.failing = listing_of(compiled, request, finding, harness);
  if (verdict == Verdict::kMismatch) {
    evidence.differences = differences_of(finding, expected, harness);
  } else {
    evidence.log = compiled.log;
  }
  evidence.passing = nearest_passing(finding, evidence.failing, harness);
  evidence.symptom = symptom_seen(harness, finding.reduced, finding.neighbours, finding.failure);
  if (finding.cured) evidence.cured_kernel = emit_module(finding.neighbours.around(*finding.cured));
  evidence.nvrtc = testbed.toolkit.nvrtc;
  return evidence;
}

}  // namespace

void file_finding(Dossier finding, const Ledger& bug, Harness& harness, const fs::path& folder) {
  finding.setting = harness.testbed().setting();
  const Outputs expected = interpret(finding.reduced).outputs;
  Evidence evidence = gather_evidence(finding, expected, harness);
  finding.title = title_of(finding, evidence.symptom);
  finding.has_old_wording = false;
  const std::string comment = finding.neighbours.programs.empty() ? launch_comment(finding.reduced) : "";
  FileSet files = reproducer_files(finding, expected, evidence.failing.ptx, harness.testbed());
  files["kernel.cu"] = evidence.kernel + comment;
  evidence.reproductions = reproduce(finding, files, harness.testbed());

  const Reproduction& last = evidence.reproductions.back();
  finding.shown_by = last.result == Reproduction::Result::kShown ? last.file : "";
  if (!finding.shown_by.empty() && finding.shown_by != kNvrtcReproducer) files.erase(kNvrtcReproducer);
  files["report.md"] = bug_report(finding, evidence, {bug});
  if (finding.cured) evidence.cured_kernel += comment;
  files.merge(evidence_files(evidence));
  files.merge(stored_files(finding));
  files[kBugRecordFile] = bug_record_text(bug, finding.case_id);
  write_finding_folder(folder, files);
}

}  // namespace warpdiff
