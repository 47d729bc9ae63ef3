#include "runner/cli/setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "corpus/store/stored_record.h"
#include "generator/input_error.h"
#include "runner/compile/file_targets.h"
#include "runner/compile/source_text.h"
#include "runner/machine_error.h"
#include "runner/process/cores.h"

namespace warpdiff {
namespace {

// The oldest with all the warp operations and independent thread scheduling that programs rely on.
constexpr int kOldestArch = 70;

std::vector<Gpu> chosen_gpus(const Flags& flags, const GpuSurvey& survey) {
  if (flags.gpus.empty()) return survey.gpus;
  std::vector<Gpu> gpus;
  for (const int index : flags.gpus) {
    const auto gpu = std::ranges::find(survey.gpus, index, &Gpu::index);
    if (gpu == survey.gpus.end()) {
      throw MachineError(fmt::format("--gpus: there is no GPU {}: {}", index,
                                     survey.gpus.empty() ? survey.why_none : "see `warpdiff doctor`"));
    }
    if (std::ranges::count(gpus, index, &Gpu::index) == 0) gpus.push_back(*gpu);
  }
  return gpus;
}

void choose_builds(const std::vector<std::string>& names, Testbed& testbed) {
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw InputError(fmt::format("--builds: {} is named twice", name));
    if (name == kReferenceBuild) {
      testbed.checks_by_reference = true;
    } else {
      testbed.builds.push_back(&mode_named(name));
    }
  }
  if (testbed.builds.empty()) throw InputError("--builds: name at least one build that is compiled");
  if (!testbed.checks_by_reference) return;
  if (std::ranges::count(names, "G") > 0) throw InputError("--builds: reference takes the place of G; name only one");
  testbed.builds.insert(testbed.builds.begin(), &mode_named("G"));
}

void connect_like_gpus(std::vector<Testbed>& testbeds) {
  std::map<int, std::vector<Gpu>> alike;
  for (const Testbed& testbed : testbeds) alike[testbed.gpu.value().arch].push_back(testbed.gpu.value());
  std::map<int, std::shared_ptr<Cards>> cards;
  for (const auto& [arch, gpus] : alike) cards[arch] = std::make_shared<Cards>(gpus, warn);
  for (Testbed& testbed : testbeds) {
    testbed.cards = cards[testbed.gpu.value().arch];
    testbed.move_to(testbed.cards->card_of(testbed.gpu.value()));
  }
}

}  // namespace

void warn(const std::string& message) { std::cerr << "warpdiff: " + message + "\n"; }

Arch parse_arch(const std::string& text) {
  Arch arch;
  std::sscanf(text.c_str(), "sm_%3d%c", &arch.number, &arch.suffix);
  if (arch.name() != text || arch.number < kOldestArch ||
      (arch.suffix != 0 && arch.suffix != 'a' && arch.suffix != 'f')) {
    throw InputError(fmt::format("--arch: \"{}\" is not an architecture from sm_{} on, such as sm_90 or sm_100a", text,
                                 kOldestArch));
  }
  return arch;
}

Toolkit toolkit_from(const Flags& flags) {
  return flags.toolkits.empty() ? default_toolkit() : open_toolkit(flags.toolkits.front());
}

std::vector<Testbed> hardware_from(const Flags& flags, Architectures architectures) {
  Testbed bare = {.arch = flags.arch.empty() ? kDefaultTarget.arch : parse_arch(flags.arch)};
  choose_builds(flags.builds.empty() ? std::vector<std::string>{kDebugBuild, kOptimisedBuild} : flags.builds, bare);
  if (flags.compile_only && !flags.arch.empty()) return {bare};

  const GpuSurvey survey = survey_gpus();
  const std::vector<Gpu> gpus = chosen_gpus(flags, survey);
  if (flags.arch.empty() && !gpus.empty()) bare.arch = gpus.front().arch;
  if (flags.compile_only) return {bare};
  std::vector<Testbed> testbeds;
  for (const Gpu& gpu : gpus) {
    const Arch arch = architectures == Architectures::kEach && flags.arch.empty() ? gpu.arch : bare.arch;
    if (runs_on(arch, gpu.arch)) {
      Testbed& testbed = testbeds.emplace_back(bare);
      testbed.arch = arch;
      testbed.gpu = gpu;
      testbed.driver = survey.driver;
      testbed.cuda_version = survey.cuda_version;
      testbed.survey_process = survey.process;
      continue;
    }
    const std::string problem =
        fmt::format("GPU {} is sm_{} and cannot run code for {}", gpu.index, gpu.arch, arch.name());
    if (!flags.gpus.empty()) throw MachineError(problem);
    warn(problem);
  }
  connect_like_gpus(testbeds);
  if (!testbeds.empty()) return testbeds;
  warn(fmt::format("no GPU{}; going on as --compile-only, so nothing is executed",
                   gpus.empty() ? " (" + survey.why_none + ")" : " fits"));
  return {bare};
}

std::optional<std::string> why_driver_cannot_load(int cuda_version, const Toolkit& toolkit) {
  if (toolkit.version / 100 <= cuda_version / 100) return std::nullopt;
  return fmt::format(
      "the driver is for CUDA {} and cannot load code from NVRTC {}; update it, or give an older --toolkit or "
      "--compile-only",
      cuda_version / 100, toolkit.name());
}

Testbed equip(Testbed testbed, const Toolkit& toolkit) {
  toolkit.require(testbed.arch);
  for (const BuildMode* mode : testbed.builds) require_build(toolkit, *mode);
  if (const auto why = why_driver_cannot_load(testbed.cuda_version, toolkit); why && testbed.gpu)
    throw MachineError(*why);
  testbed.toolkit = toolkit;
  return testbed;
}

namespace {

std::vector<Testbed> testbeds_with(const Toolkit& toolkit, const Flags& flags, Architectures architectures) {
  std::vector<Testbed> testbeds = hardware_from(flags, architectures);
  // An old card that drives the screen must not keep the others from working.
  const auto is_served = [&](const Testbed& testbed) {
    return testbed.arch.number >= kOldestArch && toolkit.supports(testbed.arch);
  };
  if (flags.gpus.empty() && std::ranges::any_of(testbeds, is_served)) {
    std::erase_if(testbeds, [&](const Testbed& testbed) {
      if (is_served(testbed)) return false;
      warn(fmt::format("{} is left out: there is no build for {}", testbed.gpu.value().label(), testbed.arch.name()));
      return true;
    });
  }
  for (Testbed& testbed : testbeds) testbed = equip(testbed, toolkit);
  return testbeds;
}

}  // namespace

std::vector<Testbed> testbeds_from(const Flags& flags, Architectures architectures) {
  return testbeds_with(toolkit_from(flags), flags, architectures);
}

std::vector<Testbed> testbeds_for_targets(const Flags& flags, std::span<const std::string> targets) {
  const auto is_ptx = [](const std::string& target) { return has_extension(target, ".ptx"); };
  if (flags.toolkits.empty() || !std::ranges::all_of(targets, is_ptx)) return testbeds_from(flags);
  return testbeds_with(open_toolkit_or_ptxas(flags.toolkits.front()), flags, Architectures::kFirst);
}

Ledger known_from(const Flags& flags) {
  Ledger known;
  for (const std::string& name : flags.known) {
    known.add(name == "builtin" && !CampaignFolder::is_campaign(name) ? catalogue() : read_known(name, warn));
  }
  return known;
}

int jobs_from(const Flags& flags) { return flags.jobs.value_or(usable_cores()); }

}  // namespace warpdiff
