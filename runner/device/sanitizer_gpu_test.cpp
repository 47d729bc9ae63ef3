// NVIDIA's own opinion on whether generated programs are defined. This program starts itself under the sanitizer.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>

#include "corpus/store/files.h"
#include "generator/gen/generate.h"
#include "generator/ir/walk.h"
#include "generator/launch/contents.h"
#include "runner/device/launch_apart.h"
#include "runner/testing/known_bugs.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFolderVariable = "WARPDIFF_SANITIZED_MODULES";
constexpr const char* kToolVariable = "WARPDIFF_SANITIZER_TOOL";
constexpr size_t kModules = 36;
// The last modules take these in turn, so that their rare constructs are common.
constexpr size_t kOrdinaryModules = 20;
constexpr auto kRareProfiles = std::to_array({"memory", "pipelines", "tensor", "cluster"});
constexpr size_t kProgramsInAModule = 25;

// Has a race and reads out of bounds.
constexpr const char* kFaultySource = R"(extern "C" __global__ void k(unsigned* out) {
  __shared__ unsigned cell;
  cell = threadIdx.x;
  out[0] = cell + out[1];
})";

std::vector<Program> programs_of(size_t module) {
  Target target = {.toolkit = test_toolkit().version};
  target.set_arch(richest_arch(test_gpus().gpus.front()));
  const GenerationOptions options =
      generation_options(module < kOrdinaryModules ? "" : kRareProfiles[module % kRareProfiles.size()], "", target);
  const PatternSet workarounds = workarounds_for_debug_build();
  std::vector<Program> programs;
  while (programs.size() < kProgramsInAModule) {
    programs.push_back(generate(module * kProgramsInAModule + programs.size(), options).program);
    workarounds.avoid(programs.back());
  }
  return programs;
}

// docs/intrinsics.md says what the tools report for these.
bool misleads(std::string_view tool, const Program& program) {
  const auto has = [&](std::string_view prefix) {
    bool found = false;
    for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { found |= intrinsic.row->name.starts_with(prefix); });
    return found;
  };
  if (tool == "memcheck") return has("@wgmma");
  if (tool == "synccheck") return has("@mbarrier_arrive_after_copies");
  return has("@await") || has("@mbarrier_arrive_remote") || (has("@cp_async_wait") && has("@barrier_arrive"));
}

void write_cubin(const fs::path& file, const std::string& source) {
  const Bytes cubin = cubin_of(source, "G", richest_arch(test_gpus().gpus.front()));
  write_file(file, std::string(cubin.begin(), cubin.end()));
}

void write_module(const fs::path& folder, size_t module) {
  const std::vector<Program> programs = programs_of(module);
  std::vector<const Program*> pointers;
  pointers.reserve(programs.size());
  for (const Program& program : programs) pointers.push_back(&program);
  write_cubin(folder / std::to_string(module), emit_module(pointers));
}

TEST(SanitizerGpu, DISABLED_RunsTheModulesOfAFolder) {
  const Driver driver;
  start_first_gpu(driver);
  int launched = 0;
  int of_rare_profiles = 0;
  for (const fs::path& file : entries_of(std::getenv(kFolderVariable))) {
    cuda::Module module = nullptr;
    ASSERT_EQ(driver.load_module(&module, read_file(file).data()), cuda::kSuccess);
    if (file.filename() == "faulty") {
      launch_apart(driver, module, {.kernel = "k", .block = {64, 1, 1}, .arguments = {{Argument::Kind::kOutput, 4}}});
      continue;
    }
    const size_t number = std::stoul(file.filename());
    const std::vector<Program> programs = programs_of(number);
    for (size_t position = 0; position < programs.size(); ++position) {
      if (misleads(std::getenv(kToolVariable), programs[position])) continue;
      launch_apart(driver, module, launch_of(programs[position], {position, kProgramsInAModule}));
      ++launched;
      of_rare_profiles += number >= kOrdinaryModules ? 1 : 0;
    }
  }
  fmt::print("{} programs, {} of them of the rare profiles\n", launched, of_rare_profiles);
}

ProgramResult sanitize(const std::string& tool, const fs::path& folder) {
  return run_program(
      {"env", fmt::format("{}={}", kFolderVariable, folder.string()), fmt::format("{}={}", kToolVariable, tool),
       "compute-sanitizer", "--tool", tool, "--show-backtrace=device", "--error-exitcode=9",
       "--target-processes=application-only", fs::read_symlink("/proc/self/exe"), "--gtest_also_run_disabled_tests",
       "--gtest_filter=*RunsTheModulesOfAFolder"},
      ".", std::chrono::minutes(10));
}

TEST(SanitizerGpu, IsSilentOnGeneratedProgramsButNotOnAFaultyOne) {
  SKIP_WITHOUT_GPU();
  if (!find_on_path("compute-sanitizer")) GTEST_SKIP() << "needs compute-sanitizer";
  const ScratchFolder scratch;
  {
    std::vector<std::future<void>> writers;
    writers.push_back(std::async(std::launch::async, write_cubin, scratch / "bad" / "faulty", kFaultySource));
    for (size_t module = 0; module < kModules; ++module) {
      writers.push_back(std::async(std::launch::async, write_module, scratch / "good", module));
    }
    for (auto& writer : writers) writer.get();
  }
  std::map<std::string, std::future<ProgramResult>> runs;
  for (const char* tool : {"memcheck", "racecheck", "synccheck"}) {
    runs[tool] = std::async(std::launch::async, sanitize, tool, scratch / "good");
  }
  EXPECT_THAT(sanitize("memcheck", scratch / "bad").output, testing::HasSubstr("Invalid __global__ read"));
  EXPECT_THAT(sanitize("racecheck", scratch / "bad").output, testing::HasSubstr("Race reported"));
  for (auto& [tool, run] : runs) {
    const ProgramResult result = run.get();
    EXPECT_EQ(result.exit_status, 0) << tool << ":\n" << result.output;
    EXPECT_THAT(result.output, testing::HasSubstr("[  PASSED  ] 1 test")) << tool;
    if (result.exit_status == 0) fmt::print("{}:\n{}", tool, result.output);
  }
}

}  // namespace
}  // namespace warpdiff
