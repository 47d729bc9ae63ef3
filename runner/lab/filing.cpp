#include "runner/lab/filing.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "generator/emit/emit.h"
#include "generator/interp/interpret.h"
#include "reports/bug_report.h"
#include "reports/differences.h"
#include "reports/reproducer.h"
#include "runner/lab/reproduce.h"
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

std::string differences_of(const Finding& finding, const Outputs& expected, Lab& lab) {
  std::vector<BuildOutputs> builds;
  for (const std::string& build : Labels{"G", finding.failure.build}) {
    Observation seen = lab.observe(finding.reduced, finding.neighbours, mode_named(build), {.outputs = true});
    if (seen.outcome.verdict == Verdict::kAgree) builds.push_back({build, std::move(seen.outputs)});
  }
  return describe_differences(finding.reduced, expected, builds);
}

Evidence gather_evidence(const Finding& finding, const Outputs& expected, Lab& lab) {
  const Rig& rig = lab.rig();
  const BuildMode& mode = mode_named(finding.failure.build);
  const Verdict verdict = finding.failure.outcome.verdict;
  Evidence evidence = {.kernel = emit_module(finding.neighbours.around(finding.reduced)),
                       .nvrtc_flags = nvrtc_flags(mode, rig.toolkit, rig.arch)};
  CompileRequest request = {.source = evidence.kernel, .mode = &mode, .want_ptx = true};
  if (verdict != Verdict::kCompilerTimeout) {
    const CompileResult compiled = lab.compiler().compile(request);
    evidence.differences = verdict == Verdict::kMismatch ? differences_of(finding, expected, lab) : compiled.log;
    evidence.ptx = compiled.ptx;
    evidence.sass = disassemble(compiled.cubin, rig.toolkit);
  }
  if (evidence.ptx.empty() && finding.explanation.stage == "ptxas") {
    request.ptx_only = true;
    evidence.ptx = lab.compiler().compile(request).ptx;
  }
  return evidence;
}

}  // namespace

void file_finding(Finding finding, Lab& lab, const fs::path& folder) {
  finding.setting = lab.rig().setting();
  const Outputs expected = interpret(finding.reduced).outputs;
  Evidence evidence = gather_evidence(finding, expected, lab);
  const std::string comment = finding.neighbours.programs.empty() ? launch_comment(finding.reduced) : "";
  FileSet files = {{"kernel.cu", evidence.kernel + comment},
                   {kNvccReproducer, nvcc_reproducer(finding, expected)},
                   {kNvrtcReproducer, nvrtc_reproducer(finding, expected, evidence.nvrtc_flags)}};
  evidence.reproductions = reproduce(finding, files, lab.rig());

  const Reproduction& last = evidence.reproductions.back();
  const std::string shown_by = last.result == Reproduction::Result::kShown ? last.file : "";
  if (shown_by == kNvccReproducer) files.erase(kNvrtcReproducer);
  files["report.md"] = bug_report(finding, evidence);
  files.merge(stored_files(finding, shown_by));
  write_finding_folder(folder, files);
}

}  // namespace warpdiff
