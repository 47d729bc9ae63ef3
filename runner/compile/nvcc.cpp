#include "runner/compile/nvcc.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "corpus/store/files.h"
#include "generator/embedded.h"
#include "generator/input_error.h"
#include "generator/ir/names.h"
#include "runner/compile/cubin.h"
#include "runner/compile/pipeline.h"
#include "runner/compile/source_text.h"
#include "runner/compile/tool_failure.h"
#include "runner/machine_error.h"
#include "runner/process/confined_run.h"
#include "runner/ptx/listing.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kProbeAsset = "runner/assets/program_probe.cc";
constexpr const char* kProbeFile = "warpdiff/warpdiff_probe.cpp";

std::string plain_name(const fs::path& path) {
  std::string name = path.filename();
  const auto is_odd = [](char letter) { return !is_name_part(letter) && letter != '.' && letter != '-'; };
  std::ranges::replace_if(name, is_odd, '_');
  if (has_extension(name, ".cu")) name.replace(name.size() - 2, 2, "cu");
  return name.starts_with('-') ? "_" + name : name;
}

// nvcc takes away one level of backslashes, cuts at commas, and puts the rest in a shell's double quotes.
std::string escaped_macro(std::string_view macro) {
  std::string text;
  for (size_t index = 0; index < macro.size(); ++index) {
    if (macro.substr(index).starts_with("\\,")) {
      text += macro[index++];  // Escaped for nvcc already.
    } else if (macro[index] == '\\') {
      text += R"(\\\)";
    } else if (macro[index] == '$' || macro[index] == '`') {
      text += R"(\\)";
    } else if (macro[index] == ',') {
      text += '\\';
    }
    text += macro[index];
  }
  return text;
}

// The linker sends the program's calls of these functions through the probe.
std::string wrapping_flag() {
  std::string flag = "-Xlinker=--wrap=main,--wrap=exit";
  std::istringstream probe{std::string(embedded_text(kProbeAsset))};
  for (std::string line; std::getline(probe, line);) {
    if (line.starts_with("AROUND(")) flag += fmt::format(",--wrap={}", ptx_words(line).at(2));
  }
  return flag;
}

fs::path nvcc_of(const Toolkit& toolkit) {
  if (const std::optional<fs::path> nvcc = toolkit.tool("nvcc")) return *nvcc;
  throw MachineError(
      fmt::format("a whole program needs nvcc, and toolkit {} has none in {}; install it, or give another --toolkit",
                  toolkit.name(), (toolkit.root / "bin").string()));
}

}  // namespace

Nvcc::Nvcc(const Toolkit& toolkit, Arch arch, const fs::path& file, const UserFlags& flags,
           std::chrono::milliseconds timeout)
    : nvcc_(nvcc_of(toolkit)),
      arch_(arch),
      timeout_(timeout),
      uses_lto_(asks_for_lto(flags)),
      linkage_(linkage_from(flags)) {
  write_file(scratch_.path() / kProbeFile, embedded_text(kProbeAsset));
  // Under LTO, nvcc wants other words for compiling than for linking.
  if (!uses_lto_) own_targets_ = words_of(flags, FlagFate::kTarget);
  inputs_.push_back(copy_source(fs::absolute(file)));
  for (const UserFlag& flag : flags) {
    has_more_device_code_ |= flag.name.empty() && flag.fate() == FlagFate::kForNvcc;
    switch (flag.kind) {
      case UserFlag::Kind::kSource: inputs_.push_back(copy_source(flag.value)); break;
      case UserFlag::Kind::kObject: inputs_.push_back(link_to(flag.value)); break;
      case UserFlag::Kind::kPath: flags_.push_back(UserFlag{flag.name, link_to(flag.value)}.word()); break;
      case UserFlag::Kind::kPlain:
        if (flag.fate() != FlagFate::kPartOfBuild && flag.fate() != FlagFate::kTarget)
          flags_.push_back(flag.name == "-D" ? "-D" + escaped_macro(flag.value) : flag.word());
    }
  }
}

// A file is reached through a link to its folder where its name allows, so that it finds what lies beside it.
std::string Nvcc::link_to(const fs::path& path) {
  const std::string link = fmt::format("path{}", ++links_);
  const bool keeps_name = !is_directory(path) && plain_name(path) == path.filename();
  const std::string name = keeps_name || is_directory(path) ? link : link + plain_name(path);
  fs::create_symlink(keeps_name ? path.parent_path() : path, scratch_.path() / name);
  return keeps_name ? link + "/" + plain_name(path) : name;
}

std::string Nvcc::copy_source(const fs::path& file) {
  // Not -I, under which a program called "random" or "vector" in that folder would pass for a header.
  flags_.push_back("-Xcompiler=-iquote," + link_to(file.parent_path()));
  // What nvcc makes of each source is named after it.
  const auto has_same_stem = [&](const fs::path& other) { return other.stem() == fs::path(plain_name(file)).stem(); };
  const std::string prefix = std::ranges::any_of(inputs_, has_same_stem) ? fmt::format("{}_", inputs_.size() + 1) : "";
  // Deep enough that an #include of "../../x.h" finds nothing of someone else's.
  std::string name = fmt::format("src/{}/{}{}", inputs_.size() + 1, prefix, plain_name(file));
  write_file(scratch_.path() / name, read_source(file));
  return name;
}

std::vector<std::string> Nvcc::flags_of(const Build& build, bool has_own_targets) const {
  if (build.mode->is_hunted() && build.mode->steps.size() > 1) {
    throw InputError(
        fmt::format("the build {} is for kernels that NVRTC takes, and this file needs nvcc", build.mode->name));
  }
  std::vector<std::string> flags = nvcc_flags(*build.mode, arch_, linkage_);
  if (build.fuses) std::erase(flags, "--fmad=false");
  if (has_own_targets) {
    flags.erase(flags.begin());
    flags.insert(flags.end(), own_targets_.begin(), own_targets_.end());
  }
  // nvcc has no debug build with LTO. Linked separately, the same files make the same program.
  if (uses_lto_) flags.emplace_back(std::ranges::count(flags, "-G") > 0 ? kRelocatableFlag : "-dlto");
  return flags;
}

CompileResult Nvcc::run(const std::vector<std::string>& build_flags, const std::vector<std::string>& goal) const {
  // With a fixed date, __TIME__ is the same in every build.
  Command command = {{nvcc_, "-v", "-w"}, {"TMPDIR=" + scratch_.path().string(), "LC_ALL=C", "SOURCE_DATE_EPOCH=0"}};
  for (const auto& words : {flags_, build_flags, goal})
    command.argv.insert(command.argv.end(), words.begin(), words.end());
  if (is_memory_limited_) command.argv = with_memory_limit(command.argv);
  const ProgramResult ending = run_confined(command, scratch_.path(), timeout_, Streams::kTogether);
  return ending.succeeded() ? CompileResult{} : failure_of_nvcc(ending);
}

CompileResult Nvcc::run_keeping_code(const Build& build, std::vector<std::string> flags,
                                     const std::vector<std::string>& goal) const {
  const std::string kept = build.label() + ".kept";
  create_directory(scratch_.path() / kept);
  flags.insert(flags.end(), {"--keep", "--keep-dir=" + kept, "--threads=" + std::to_string(threads_)});
  CompileResult result = run(flags, goal);
  // Of steps that run at once, the last to start need not be the one that failed.
  if (threads_ > 1 && (result.status == CompileResult::kCrashed || result.status == CompileResult::kInternalError)) {
    flags.pop_back();
    if (CompileResult alone = run(flags, goal); alone.status != CompileResult::kCompiled) result = std::move(alone);
  }
  const std::string stem = fs::path(inputs_.front()).stem().string() + ".";
  for (const fs::path& file : entries_of(scratch_.path() / kept)) {
    const std::string name = file.filename();
    if (name == stem + "ptx" || name == stem + arch_.virtual_name() + ".ptx") result.ptx = read_file(file);
    if (name.starts_with(stem) && name.ends_with(arch_.name() + ".cubin")) result.cubin = read_cubin(file);
  }
  return result;
}

fs::path Nvcc::program_of(const Build& build) const { return fs::absolute(scratch_.path() / build.label()); }

CompileResult Nvcc::build_program(const Build& build) const {
  std::vector<std::string> goal = inputs_;
  goal.insert(goal.end(), {kProbeFile, wrapping_flag(), "-o", build.label()});
  return run_keeping_code(build, flags_of(build, !own_targets_.empty()), goal);
}

CompileResult Nvcc::build_cubin(const Build& build) const {
  const std::string name = build.label() + ".cubin";
  std::vector<std::string> goal = has_more_device_code_ ? inputs_ : std::vector{inputs_.front()};
  // Relocatable code runs only once it is linked.
  if (build.mode->uses(Tool::kLinker) || linkage_.has_children || uses_lto_ || has_more_device_code_)
    goal.emplace_back("-dlink");
  if (has_more_device_code_) goal.emplace_back(kRelocatableFlag);
  goal.insert(goal.end(), {"-cubin", "-o", name});
  CompileResult result = run_keeping_code(build, flags_of(build, false), goal);
  if (result.status == CompileResult::kCompiled) result.cubin = read_cubin(scratch_.path() / name);
  return result;
}

CompileResult Nvcc::build_ptx(const Build& build) const {
  const std::string name = build.label() + ".ptx";
  std::vector<std::string> flags = flags_of(build, false);
  std::ranges::replace(flags, std::string("-dlto"), kRelocatableFlag);
  CompileResult result = run(flags, {inputs_.front(), "-ptx", "-o", name});
  if (result.status == CompileResult::kCompiled) result.ptx = read_file(scratch_.path() / name);
  return result;
}

bool lacks_main(const CompileResult& result) {
  return std::ranges::any_of(
      std::array{"undefined reference to `main'", "undefined reference to 'main'", "undefined symbol: main\n"},
      [&](const char* words) { return result.log.find(words) != std::string::npos; });
}

}  // namespace warpdiff
