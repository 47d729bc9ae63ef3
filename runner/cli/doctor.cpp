#include <fmt/format.h>

#include <iostream>

#include "corpus/store/json_forms.h"
#include "runner/cli/setup.h"
#include "runner/harness/device_runtime.h"
#include "runner/process/cores.h"
#include "runner/process/run_program.h"

namespace warpdiff {
namespace {

struct Checkup {
  std::vector<Toolkit> toolkits;
  GpuSurvey survey = survey_gpus();
  std::vector<std::string> missing;
};

const char* name_of(ComputeMode mode) {
  if (mode == ComputeMode::kExclusiveProcess) return "exclusive-process";
  return mode == ComputeMode::kProhibited ? "prohibited" : "default";
}

void note_what_is_missing(Checkup& checkup) {
  if (checkup.survey.gpus.empty()) {
    checkup.missing.push_back(
        fmt::format("a GPU ({}): only compiler crashes can be found. To find wrong code, use a machine with an NVIDIA "
                    "GPU and driver.",
                    checkup.survey.why_none));
  }
  for (const Gpu& gpu : checkup.survey.gpus) {
    if (gpu.compute_mode != ComputeMode::kProhibited) continue;
    checkup.missing.push_back(fmt::format("the use of {}: its compute mode admits no process.", gpu.label()));
  }
  if (checkup.toolkits.empty()) {
    checkup.missing.emplace_back(
        "NVRTC: install the CUDA toolkit, or run scripts/fetch-nvrtc latest, or name one with --toolkit.");
    return;
  }
  const Toolkit& toolkit = checkup.toolkits.front();
  if (const auto why = why_driver_cannot_load(checkup.survey.cuda_version, toolkit);
      why && !checkup.survey.gpus.empty()) {
    checkup.missing.push_back(fmt::format("a newer driver: {}.", *why));
  }
  if (!toolkit.tool("nvcc")) {
    checkup.missing.emplace_back("nvcc: reproducers are written but not run. The full CUDA toolkit has it.");
  }
  if (const auto why = why_no_child_launches(toolkit)) {
    checkup.missing.push_back(fmt::format("the device runtime: no program with children is generated, as {}.", *why));
  }
  if (!toolkit.tool("nvdisasm") && !find_on_path("nvdisasm")) {
    checkup.missing.emplace_back(
        "nvdisasm: reports hold no SASS. The full CUDA toolkit has it, as does conda-forge's cuda-nvdisasm.");
  }
}

void print_json(const Checkup& checkup) {
  nlohmann::json record = {{"toolkits", nlohmann::json::array()},
                           {"driver", checkup.survey.driver},
                           {"gpus", nlohmann::json::array()},
                           {"cores", usable_cores()},
                           {"missing", checkup.missing}};
  for (const Toolkit& toolkit : checkup.toolkits) {
    record["toolkits"].push_back(
        {{"toolkit", toolkit.name()}, {"path", toolkit.nvrtc.string()}, {"archs", toolkit.archs}});
  }
  for (const Gpu& gpu : checkup.survey.gpus) {
    record["gpus"].push_back({{"index", gpu.index},
                              {"name", gpu.name},
                              {"arch", gpu.arch},
                              {"compute_mode", name_of(gpu.compute_mode)},
                              {"mig", gpu.is_mig_instance()},
                              {"mps", gpu.is_under_mps}});
  }
  std::cout << json_line(record);
}

void print_text(const Checkup& checkup) {
  for (const Toolkit& toolkit : checkup.toolkits) {
    fmt::print("toolkit  NVRTC {} at {}{}\n", toolkit.name(), toolkit.nvrtc.string(),
               &toolkit == checkup.toolkits.data() ? " (used)" : "");
  }
  if (!checkup.survey.driver.empty()) fmt::print("driver   {}\n", checkup.survey.driver);
  for (const Gpu& gpu : checkup.survey.gpus) {
    fmt::print("GPU {:<4} {}, sm_{}, {} compute mode, MIG {}, MPS {}\n", gpu.index, gpu.name, gpu.arch,
               name_of(gpu.compute_mode), gpu.is_mig_instance() ? "on" : "off", gpu.is_under_mps ? "on" : "off");
  }
  fmt::print("cores    {}\n", usable_cores());
  for (const std::string& what : checkup.missing) fmt::print("missing  {}\n", what);
}

}  // namespace

ExitStatus doctor_command(const Flags& flags) {
  Checkup checkup = {.toolkits = flags.toolkits.empty() ? find_toolkits() : std::vector{toolkit_from(flags)}};
  note_what_is_missing(checkup);
  flags.json ? print_json(checkup) : print_text(checkup);
  return checkup.toolkits.empty() ? kMachineCannot : kNoFinding;
}

}  // namespace warpdiff
