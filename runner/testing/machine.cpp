#include "runner/testing/machine.h"

#include <cstdlib>
#include <stdexcept>

#include "runner/compile/compiler.h"

namespace warpdiff {
namespace {

std::string library_path_with(const std::filesystem::path& first) {
  const char* rest = std::getenv("LD_LIBRARY_PATH");
  return rest != nullptr ? first.string() + ":" + rest : first.string();
}

}  // namespace

std::filesystem::path built_file(const std::filesystem::path& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

ProgramResult run_warpdiff(std::vector<std::string> arguments, std::chrono::seconds timeout) {
  arguments.insert(arguments.begin(), built_file("warpdiff"));
  return run_program(arguments, ".", timeout, Streams::kApart);
}

const Toolkit& test_toolkit() {
  static const Toolkit toolkit = default_toolkit();
  return toolkit;
}

const GpuSurvey& test_gpus() {
  static const GpuSurvey survey = survey_gpus();
  return survey;
}

Bytes cubin_of(const std::string& source, std::string_view mode, Arch arch) {
  CompileResult result = Compiler(test_toolkit(), arch).compile({.source = source, .mode = &mode_named(mode)});
  if (result.status != CompileResult::kCompiled) throw std::runtime_error(result.signature + "\n" + result.log);
  return std::move(result.cubin);
}

FakeGpu::FakeGpu(const std::string& script)
    : library_path_("LD_LIBRARY_PATH", library_path_with(built_file("fakes/driver"))),
      script_("WARPDIFF_FAKE_GPU", script) {}

FakeNvrtc::FakeNvrtc(const std::string& script)
    : real_library_("WARPDIFF_REAL_NVRTC", test_toolkit().nvrtc), script_("WARPDIFF_FAKE_NVRTC", script) {}

}  // namespace warpdiff
