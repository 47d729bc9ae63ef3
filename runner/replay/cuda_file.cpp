#include "runner/replay/cuda_file.h"

#include <algorithm>
#include <sstream>

#include "generator/input_error.h"
#include "runner/compile/source_text.h"
#include "runner/machine_error.h"
#include "runner/replay/launch_comment.h"
#include "runner/replay/lone_kernel.h"
#include "runner/replay/whole_program.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

LaunchFlags over(LaunchFlags given, const LaunchFlags& written) {
  if (given.kernel.empty()) given.kernel = written.kernel;
  if (given.grid.empty()) given.grid = written.grid;
  if (given.block.empty()) given.block = written.block;
  if (!given.dynamic_shared_bytes) given.dynamic_shared_bytes = written.dynamic_shared_bytes;
  if (given.arguments.empty()) given.arguments = written.arguments;
  return given;
}

// The code that warpdiff writes for child launches names its flags in a comment. No others are taken from a file.
FileFlags with_needs_of(const std::string& source, FileFlags flags) {
  const size_t start = source.find("// Needs " + std::string(kRelocatableFlag));
  if (start == std::string::npos) return flags;
  std::istringstream words(source.substr(start, source.find('\n', start) - start));
  for (std::string word; words >> word;) {
    if (word != kRelocatableFlag && !word.starts_with(kRegisterCapFlag)) continue;
    flags.compiler_flags.insert(flags.compiler_flags.begin(), word);
  }
  return flags;
}

class Reader {
 public:
  Reader(const fs::path& file, const CudaFile& settled, Harness& harness)
      : file_(file),
        launch_(settled.launch),
        builds_(settled.inquiry.builds),
        flags_(settled.flags),
        harness_(harness) {}

  [[nodiscard]] std::unique_ptr<FileSubject> read_as(FileKind kind) const {
    if (kind == FileKind::kProgram) return std::make_unique<WholeProgram>(file_, flags_, harness_.testbed());
    return std::make_unique<LoneKernel>(file_, launch_, flags_, kind, harness_);
  }

  // Text cannot tell what macros and headers make of a file, so it only chooses which compiler is asked first.
  [[nodiscard]] std::unique_ptr<FileSubject> read(std::string_view source) const {
    const bool may_be_program = launch_ == LaunchFlags{};
    const bool seems_program = may_be_program && mentions_main(source);
    const bool has_nvcc = harness_.testbed().toolkit.tool("nvcc").has_value();
    std::unique_ptr<FileSubject> kernel = read_as(FileKind::kKernel);
    // A file that is written for both compilers may be about a crash that only NVRTC has.
    const bool suits_nvrtc = source.find("__CUDACC_RTC__") != std::string_view::npos;
    if (seems_program && has_nvcc && !(suits_nvrtc && breaks_compiler(*kernel))) {
      if (auto program = read_as_program()) return program;
    }
    if (!is_refused(*kernel)) return kernel;
    if (!has_nvcc) return seems_program ? read_as(FileKind::kProgram) : std::move(kernel);
    try {
      // NVRTC takes no host code and few headers; nvcc takes both, and main may come from a macro or a header.
      std::unique_ptr<FileSubject> program = may_be_program && !seems_program ? read_as_program() : nullptr;
      return program ? std::move(program) : read_as(FileKind::kNvccKernel);
    } catch (const MachineError&) {
      return kernel;  // With no host compiler, NVRTC's message is all there is.
    }
  }

 private:
  // Null if the file turns out to have no main.
  [[nodiscard]] std::unique_ptr<FileSubject> read_as_program() const {
    auto program = std::make_unique<WholeProgram>(file_, flags_, harness_.testbed());
    if (flags_.jobs > 1) program->compile(builds_);
    if (program->lacks_main(builds_.front())) return nullptr;
    return program;
  }

  [[nodiscard]] bool is_refused(FileSubject& subject) const {
    return std::ranges::all_of(subject.compile(builds_), &FileRun::is_refused);
  }

  [[nodiscard]] bool breaks_compiler(FileSubject& subject) const {
    return std::ranges::any_of(subject.compile(builds_),
                               [](const FileRun& run) { return fails_to_compile(run.verdict()) && !run.is_refused(); });
  }

  const fs::path& file_;
  const LaunchFlags& launch_;
  const std::vector<Build>& builds_;
  const FileFlags& flags_;
  Harness& harness_;
};

}  // namespace

CudaFile open_cuda_file(const fs::path& file, const LaunchFlags& launch, const FileFlags& flags, Harness& harness) {
  const std::string source = read_source(file);
  const UserFlags user_flags = parse_user_flags(flags.compiler_flags);
  const std::optional<LaunchFlags> written = read_launch_comment(source);
  const bool is_of_finding = is_finding_folder(fs::absolute(file).parent_path());
  CudaFile result = {.inquiry = {.is_trusted = is_of_finding,
                                 .is_quick = flags.is_quick,
                                 .has_fast_math = has_flag(user_flags, "-use_fast_math")},
                     .launch = over(launch, written.value_or(LaunchFlags{})),
                     .flags = with_needs_of(source, flags)};
  // The files that warpdiff writes have their one right answer only without contraction.
  const bool fuses = allows_fusing(user_flags) && !is_of_finding && !written;
  std::vector<const BuildMode*> modes = harness.testbed().builds;
  if (modes.size() == 1 && modes.front()->name != "G")
    modes.insert(modes.begin(), &harness.testbed().mode(kDebugBuild));
  for (const BuildMode* mode : modes) {
    if (mode->only_compiles()) throw InputError("--builds: for a .cu file, give --compile-only --arch " + mode->name);
    result.inquiry.builds.push_back({mode, fuses});
  }
  const Reader reader(file, result, harness);
  result.subject = flags.kind ? reader.read_as(*flags.kind) : reader.read(source);
  return result;
}

}  // namespace warpdiff
