#include "runner/compile/nvcc.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "generator/ir/names.h"
#include "runner/compile/diagnosis.h"
#include "runner/compile/pipeline.h"
#include "runner/compile/source_text.h"
#include "runner/machine_error.h"
#include "runner/process/confined_run.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kHostStage = "host compiler";

constexpr const char* kExitCheckFile = "warpdiff/exit_check.cpp";
constexpr std::string_view kExitCheck = R"(#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
extern "C" int __real_main(int, char**, char**);
extern "C" void __real_exit(int);
static int noting_state(int status) {{
  const char* last = cudaGetErrorName(cudaGetLastError());
  const char* context = cudaGetErrorName(cudaDeviceSynchronize());
  const char* name = getenv("{}");
  if (FILE* file = name ? fopen(name, "w") : NULL) {{
    fprintf(file, "%s %s\n", last, context);
    fclose(file);
  }}
  return status;
}}
extern "C" int __wrap_main(int argc, char** argv, char** env) {{ return noting_state(__real_main(argc, argv, env)); }}
extern "C" void __wrap_exit(int status) {{ __real_exit(noting_state(status)); }}
)";

std::string plain_name(const fs::path& path) {
  std::string name = path.filename();
  const auto is_odd = [](char letter) { return !is_name_part(letter) && letter != '.' && letter != '-'; };
  std::ranges::replace_if(name, is_odd, '_');
  return name.starts_with('-') ? "_" + name : name;
}

// nvcc takes away one level of backslashes, cuts at commas, and puts the rest in a shell's double quotes.
// A comma outside all brackets and quotes is left to separate two macros.
std::string escaped_macro(std::string_view macro) {
  const bool has_inner_commas = macro.find_first_of("({<\"'") != std::string_view::npos;
  std::string text;
  for (size_t index = 0; index < macro.size(); ++index) {
    if (macro.substr(index).starts_with("\\,")) {
      text += macro[index++];  // Escaped for nvcc already.
    } else if (macro[index] == '\\') {
      text += R"(\\\)";
    } else if (macro[index] == '$' || macro[index] == '`') {
      text += R"(\\)";
    } else if (macro[index] == ',' && has_inner_commas) {
      text += '\\';
    }
    text += macro[index];
  }
  return text;
}

// What `nvcc -v` printed.
struct Transcript {
  std::string last_tool;
  std::string messages;
};

Transcript read_transcript(const std::string& output) {
  Transcript transcript;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#$ ")) {
      std::string program = line.substr(3, line.find(' ', 3) - 3);
      std::erase(program, '"');
      transcript.last_tool = fs::path(program).filename();
    } else if (!line.starts_with("# --error")) {
      transcript.messages += line + "\n";
    }
  }
  return transcript;
}

std::string stage_of_tool(std::string_view tool) {
  if (tool == "cudafe++") return "front end";
  if (tool == "cicc") return "optimiser";
  if (tool == "nvlink" || tool == "fatbinary") return "linker";
  return std::string(tool == "ptxas" ? tool : kHostStage);
}

// Which of these tells of a step's death depends on the shell that ran it.
int signal_of_step(const ProgramResult& ending, const std::string& messages) {
  constexpr std::string_view kDied = "' died due to signal ";
  if (const size_t found = messages.find(kDied); found != std::string::npos) {
    return std::atoi(messages.c_str() + found + kDied.size());
  }
  const int from_status = ending.exit_status - 128;
  return from_status > 0 && from_status < SIGSYS ? from_status : ending.signal;
}

void check_machine(const std::string& messages) {
  for (const char* trouble : {"Failed to preprocess host compiler", "unsupported GNU version", "Host compiler targets",
                              "unsupported clang version", "No space left on device", ": not found\n"}) {
    if (messages.find(trouble) != std::string::npos) throw MachineError("nvcc cannot work here:\n" + messages);
  }
}

CompileResult failure_of_nvcc(const ProgramResult& ending) {
  auto [tool, messages] = read_transcript(ending.output);
  const std::string stage = stage_of_tool(tool);
  if (ending.timed_out) return {.status = CompileResult::kTimedOut, .signature = "timeout", .stage = stage};
  check_machine(messages);
  const Diagnosis diagnosis = diagnose(messages);
  const ProgramResult step = {.signal = signal_of_step(ending, messages)};
  if (diagnosis.cause == Diagnosis::Cause::kMemory || (step.signal != 0 && !crashed(step))) {
    throw OutOfMemory(fmt::format("nvcc's {} was killed or ran out of memory", tool));
  }
  if (step.signal != 0) {
    return {.status = CompileResult::kCrashed,
            .log = messages,
            .signature = fmt::format("{} in {}", how_it_ended(step), tool),
            .stage = stage};
  }
  const bool confesses =
      diagnosis.cause == Diagnosis::Cause::kCompiler && !diagnosis.signature.empty() && stage != kHostStage;
  return {.status = confesses ? CompileResult::kInternalError : CompileResult::kRejected,
          .log = messages.empty() ? "nvcc ended with " + how_it_ended(ending) : messages,
          .signature = diagnosis.signature,
          .stage = stage};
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
      has_own_arch_(has_flag(flags, "-arch") || has_flag(flags, "-gencode")),
      linkage_(linkage_from(flags)) {
  write_file(scratch_.path() / kExitCheckFile, fmt::format(kExitCheck, kCudaStateVariable));
  inputs_.push_back(copy_source(fs::absolute(file)));
  for (const UserFlag& flag : flags) {
    switch (flag.kind) {
      case UserFlag::Kind::kSource: inputs_.push_back(copy_source(flag.value)); break;
      case UserFlag::Kind::kObject: inputs_.push_back(link_to(flag.value)); break;
      case UserFlag::Kind::kPath: flags_.push_back(UserFlag{flag.name, link_to(flag.value)}.word()); break;
      case UserFlag::Kind::kPlain:
        if (!is_part_of_build(flag))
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
  // Deep enough that an #include of "../../x.h" finds nothing of someone else's.
  std::string name = fmt::format("src/{}/{}", inputs_.size() + 1, plain_name(file));
  write_file(scratch_.path() / name, read_source(file));
  return name;
}

CompileResult Nvcc::run(const Build& build, const std::vector<std::string>& goal) const {
  if (build.mode->is_hunted() && build.mode->steps.size() > 1) {
    throw InputError(
        fmt::format("the build {} is for kernels that NVRTC takes, and this file needs nvcc", build.mode->name));
  }
  std::vector<std::string> mode_flags = nvcc_flags(*build.mode, arch_, linkage_);
  if (build.fuses) std::erase(mode_flags, "--fmad=false");
  if (has_own_arch_) std::erase_if(mode_flags, [](const std::string& flag) { return flag.starts_with("-arch="); });
  // With a fixed date, __TIME__ is the same in every build.
  Command command = {{nvcc_, "-v", "-w"}, {"TMPDIR=" + scratch_.path().string(), "LC_ALL=C", "SOURCE_DATE_EPOCH=0"}};
  for (const auto& words : {flags_, mode_flags, goal})
    command.argv.insert(command.argv.end(), words.begin(), words.end());
  if (is_memory_limited_) command.argv = with_memory_limit(command.argv);
  const ProgramResult ending = run_confined(command, scratch_.path(), timeout_, Streams::kTogether);
  return ending.succeeded() ? CompileResult{} : failure_of_nvcc(ending);
}

fs::path Nvcc::program_of(const Build& build) const { return fs::absolute(scratch_.path() / build.label()); }

CompileResult Nvcc::build_program(const Build& build) const {
  std::vector<std::string> goal = inputs_;
  goal.insert(goal.end(), {kExitCheckFile, "-Xlinker=--wrap=main,--wrap=exit", "-o", build.label()});
  return run(build, goal);
}

CompileResult Nvcc::build_cubin(const Build& build) const {
  const std::string name = build.label() + ".cubin";
  // Relocatable code runs only once it is linked.
  const bool links = build.mode->uses(Tool::kLinker) || linkage_.has_children;
  std::vector<std::string> goal = {inputs_.front(), "-cubin", "-o", name};
  if (links) goal.emplace_back("-dlink");
  CompileResult result = run(build, goal);
  if (result.status != CompileResult::kCompiled) return result;
  const std::string cubin = read_file(scratch_.path() / name);
  result.cubin.assign(cubin.begin(), cubin.end());
  return result;
}

CompileResult Nvcc::build_ptx(const Build& build) const {
  const std::string name = build.label() + ".ptx";
  CompileResult result = run(build, {inputs_.front(), "-ptx", "-o", name});
  if (result.status == CompileResult::kCompiled) result.ptx = read_file(scratch_.path() / name);
  return result;
}

bool lacks_main(const CompileResult& result) {
  return std::ranges::any_of(
      std::array{"undefined reference to `main'", "undefined reference to 'main'", "undefined symbol: main\n"},
      [&](const char* words) { return result.log.find(words) != std::string::npos; });
}

}  // namespace warpdiff
