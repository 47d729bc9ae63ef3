#include "runner/replay/user_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "generator/input_error.h"
#include "runner/compile/file_targets.h"
#include "runner/compile/source_text.h"
#include "runner/machine_error.h"
#include "runner/replay/launch_comment.h"
#include "runner/replay/lone_kernel.h"
#include "runner/replay/nvrtc_builds.h"
#include "runner/replay/ptx_builds.h"
#include "runner/replay/whole_program.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

LaunchFlags over(LaunchFlags given, const LaunchFlags& written, const fs::path& file) {
  if (given.kernel.empty()) given.kernel = written.kernel;
  if (given.grid.empty()) given.grid = written.grid;
  if (given.block.empty()) given.block = written.block;
  if (!given.dynamic_shared_bytes) given.dynamic_shared_bytes = written.dynamic_shared_bytes;
  if (given.arguments.empty() && !written.arguments.empty()) {
    given.arguments = written.arguments;
    given.folder = absolute(file).parent_path();
  }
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

// Empty if NVRTC can do all that the flags ask.
std::string flag_for_nvcc_alone(const UserFlags& flags) {
  const std::vector<std::string> words = words_of(flags, FlagFate::kForNvcc);
  return asks_for_lto(flags) ? "-dlto" : words.empty() ? "" : words.front();
}

std::vector<Build> builds_for(bool is_ptx, const UserFlags& flags, bool fuses, const Testbed& testbed,
                              std::string& notes) {
  const BuildMode* plainest = &testbed.mode(is_ptx ? kPlainPtxBuild : kDebugBuild);
  std::vector<const BuildMode*> modes = testbed.builds;
  std::ranges::replace(modes, &testbed.mode(kDebugBuild), plainest);
  if (const int level = ptxas_level(flags).value_or(3); level != 3) {
    const BuildMode* asked = &testbed.mode(fmt::format("ptxas-O{}", level));
    const bool is_replaced = asked != plainest && std::ranges::count(modes, kOptimisedBuild, &BuildMode::name) > 0;
    if (is_replaced) std::ranges::replace(modes, &testbed.mode(kOptimisedBuild), asked);
    notes += is_replaced ? fmt::format("For -Xptxas=-O{}, the build {} takes the place of O3.\n", level, asked->name)
                         : fmt::format("-Xptxas=-O{} is not used, as each build has its own level.\n", level);
  }
  if (has_flag(flags, "-dopt")) notes += "-dopt is not used, as it would optimise the build G too.\n";
  if (asks_for_lto(flags) && !is_ptx) notes += "The build G has -rdc=true in the place of -dlto.\n";
  modes.erase(std::ranges::unique(modes).begin(), modes.end());
  if (modes.size() == 1 && modes.front() != plainest) modes.insert(modes.begin(), plainest);
  std::vector<Build> builds;
  for (const BuildMode* mode : modes) {
    if (mode->only_compiles())
      throw InputError("--builds: for your own file, give --compile-only --arch " + mode->name);
    if (is_ptx && !is_ptxas_build(*mode))
      throw InputError(fmt::format("--builds: {} starts from CUDA source, not PTX", mode->name));
    builds.push_back({mode, fuses});
  }
  return builds;
}

void move_to_target(OpenedFile& opened, Arch arch, bool runs) {
  Testbed testbed = opened.file.harness->testbed();
  if (arch == testbed.arch && (runs || !testbed.gpu)) return;
  if (!runs) testbed = {.toolkit = testbed.toolkit, .builds = testbed.builds, .table = testbed.table};
  testbed.arch = arch;
  opened.own_harness = std::make_unique<Harness>(std::move(testbed));
  opened.file.harness = opened.own_harness.get();
}

// The newest that the GPU runs is run. If it runs none, the PTX of one is assembled for it, as its driver would do.
void choose_target(OpenedFile& opened, const std::vector<AskedTarget>& asked, bool is_ptx) {
  const Testbed& testbed = opened.file.harness->testbed();
  const auto is_native = [&](const AskedTarget& one) {
    return runs_on(one.arch, testbed.gpu ? testbed.gpu->arch : testbed.arch.number);
  };
  const auto native = std::ranges::find_if(asked.rbegin(), asked.rend(), is_native);
  const bool can_follow = (testbed.gpu || is_ptx) && std::ranges::any_of(asked, [&](const AskedTarget& one) {
                            return one.can_be_assembled_for(testbed.arch);
                          });
  Arch arch = native != asked.rend() ? native->arch : can_follow ? testbed.arch : asked.back().arch;
  // Plain PTX is for any later GPU, so --arch or the GPU decides.
  if (is_ptx && asked.front().arch.suffix == 0 && asked.front().can_be_assembled_for(testbed.arch)) arch = testbed.arch;
  const bool runs = native != asked.rend() || can_follow;
  for (const AskedTarget& one : asked) {
    if (one.arch != arch && !is_ptx) opened.other_targets.push_back(one.arch);
  }
  if (testbed.gpu && !runs) opened.notes += fmt::format("It is for {}, which the GPU cannot run.\n", arch.name());
  move_to_target(opened, arch, runs);
}

class KindFinder {
 public:
  explicit KindFinder(UserFile& file) : file_(file) {}

  // Text cannot tell what macros and headers make of a file, so it only chooses which compiler is asked first.
  std::unique_ptr<FileSubject> read(std::string_view source) {
    const bool may_be_program = file_.launch == LaunchFlags{};
    const bool seems_program = may_be_program && mentions_main(source);
    const bool has_nvcc = file_.harness->testbed().toolkit.tool("nvcc").has_value();
    const bool needs_nvcc = !flag_for_nvcc_alone(parse_user_flags(file_.flags.compiler_flags)).empty();
    std::unique_ptr<FileSubject> kernel = needs_nvcc ? nullptr : read_as(FileKind::kKernel);
    // A file that is written for both compilers may be about a crash that only NVRTC has.
    const bool suits_nvrtc = source.find("__CUDACC_RTC__") != std::string_view::npos;
    if (seems_program && has_nvcc && !(suits_nvrtc && kernel && breaks_compiler(*kernel))) {
      if (auto program = read_as_program()) return program;
    }
    if (kernel && !is_refused(*kernel)) return as_kernel(std::move(kernel));
    if (kernel && !has_nvcc) return seems_program ? read_as(FileKind::kProgram) : as_kernel(std::move(kernel));
    try {
      // NVRTC takes no host code and few headers; nvcc takes both, and main may come from a macro or a header.
      std::unique_ptr<FileSubject> program = may_be_program && !seems_program && has_nvcc ? read_as_program() : nullptr;
      return program ? std::move(program) : read_as(FileKind::kNvccKernel);
    } catch (const MachineError&) {
      if (!kernel) throw;
      return as_kernel(std::move(kernel));  // With no host compiler, NVRTC's message is all there is.
    }
  }

 private:
  std::unique_ptr<FileSubject> read_as(FileKind kind) {
    file_.kind = kind;
    return subject_of(file_);
  }

  std::unique_ptr<FileSubject> as_kernel(std::unique_ptr<FileSubject> kernel) {
    file_.kind = FileKind::kKernel;
    return kernel;
  }

  // Null if the file turns out to have no main.
  std::unique_ptr<FileSubject> read_as_program() {
    std::unique_ptr<FileSubject> program = read_as(FileKind::kProgram);
    if (file_.flags.jobs > 1) program->compile(file_.builds);
    return lacks_main(program->code(file_.builds.front())) ? nullptr : std::move(program);
  }

  bool is_refused(FileSubject& subject) const {
    return std::ranges::all_of(subject.compile(file_.builds), &FileRun::is_refused);
  }

  bool breaks_compiler(FileSubject& subject) const {
    return std::ranges::any_of(subject.compile(file_.builds),
                               [](const FileRun& run) { return fails_to_compile(run.verdict()) && !run.is_refused(); });
  }

  UserFile& file_;
};

}  // namespace

std::unique_ptr<FileSubject> subject_of(const UserFile& file) {
  const Testbed& testbed = file.harness->testbed();
  if (const std::string flag = flag_for_nvcc_alone(parse_user_flags(file.flags.compiler_flags)); !flag.empty()) {
    if (file.kind == FileKind::kKernel)
      throw InputError(fmt::format("NVRTC cannot take {}; give --as nvcc-kernel", flag));
    if (file.kind != FileKind::kPtx && !testbed.toolkit.tool("nvcc"))
      throw MachineError(
          fmt::format("{} needs nvcc, which toolkit {} lacks; give another --toolkit", flag, testbed.toolkit.name()));
  }
  std::unique_ptr<FileBuilds> builds;
  switch (file.kind) {
    case FileKind::kProgram: return std::make_unique<WholeProgram>(file.path, file.flags, *file.harness);
    case FileKind::kKernel:
      builds = std::make_unique<NvrtcBuilds>(file.path, file.launch.kernel, file.flags, testbed.toolkit);
      break;
    case FileKind::kNvccKernel:
      builds = std::make_unique<NvccBuilds>(file.path, file.flags, testbed, &Nvcc::build_cubin);
      break;
    case FileKind::kPtx: builds = std::make_unique<PtxBuilds>(file.path, file.flags, *file.harness);
  }
  return std::make_unique<LoneKernel>(std::move(builds), file.launch, file.flags, *file.harness);
}

OpenedFile open_user_file(const fs::path& path, const LaunchFlags& launch, const FileFlags& flags, Harness& harness,
                          std::optional<Arch> only_compiled_for) {
  const std::string source = read_source(path);
  const bool is_ptx = flags.kind ? flags.kind == FileKind::kPtx : has_extension(path, ".ptx");
  const Testbed& testbed = harness.testbed();
  if (!is_ptx && testbed.toolkit.nvrtc.empty())
    throw InputError(fmt::format("{} takes only PTX files", testbed.toolkit.path().string()));
  const UserFlags user_flags = parse_user_flags(flags.compiler_flags);
  const std::optional<LaunchFlags> written = read_launch_comment(source);
  OpenedFile opened = {.file = {.path = path,
                                .kind = is_ptx ? FileKind::kPtx : flags.kind.value_or(FileKind::kKernel),
                                .launch = over(launch, written.value_or(LaunchFlags{}), path),
                                .flags = is_ptx ? flags : with_needs_of(source, flags),
                                .harness = &harness,
                                .is_trusted = is_finding_folder(fs::absolute(path).parent_path())}};
  // The files that warpdiff writes have their one right answer only without contraction.
  const bool fuses = allows_fusing(user_flags) && !opened.file.is_trusted && !written;
  opened.file.builds = builds_for(is_ptx, user_flags, fuses, testbed, opened.notes);

  const std::vector<AskedTarget> asked = targets_asked_for(user_flags, testbed.toolkit, testbed.arch);
  if (only_compiled_for) {
    move_to_target(opened, *only_compiled_for, false);
  } else if (!asked.empty()) {
    choose_target(opened, asked, false);
  } else if (is_ptx) {
    choose_target(opened, {{ptx_header_of(source).target, true}}, true);
  }
  opened.subject = flags.kind || is_ptx ? subject_of(opened.file) : KindFinder(opened.file).read(source);
  // nvcc builds a program for all its targets at once.
  if (opened.file.kind == FileKind::kProgram && !asks_for_lto(user_flags)) opened.other_targets.clear();
  return opened;
}

}  // namespace warpdiff
