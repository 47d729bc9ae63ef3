#include "runner/compile/ptxas.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "generator/emit/ptx_in_source.h"
#include "generator/input_error.h"
#include "runner/compile/cubin.h"
#include "runner/compile/tool_failure.h"
#include "runner/machine_error.h"
#include "runner/process/confined_run.h"
#include "runner/process/temporary_folder.h"
#include "runner/ptx/listing.h"

namespace warpdiff {
namespace {

constexpr std::chrono::minutes kAssemblyTimeout(5);

const BuildMode& mode_without_flags() {
  static const BuildMode mode = {.name = "ptxas", .steps = {{}}};
  return mode;
}

int lines_before(std::string_view text, std::string_view mark) {
  return static_cast<int>(std::ranges::count(text.substr(0, text.find(mark)), '\n'));
}

// NVRTC puts lines of its own before the PTX.
std::string with_own_line_numbers(std::string log, int lines_added) {
  constexpr std::string_view kPlace = "application ptx input, line ";
  for (size_t at = 0; (at = log.find(kPlace, at)) != std::string::npos;) {
    size_t digits = 0;
    const int line = std::stoi(log.substr(at + kPlace.size()), &digits);
    log.replace(at, kPlace.size() + digits, fmt::format("input.ptx, line {}", line - lines_added));
  }
  return log;
}

}  // namespace

CompileResult assemble_with_program(const std::filesystem::path& ptxas, const std::string& ptx, Arch arch,
                                    const std::vector<std::string>& flags) {
  const TemporaryFolder folder;
  write_file(folder.path() / "input.ptx", ptx);
  Command command = {{ptxas, "-arch=" + arch.name(), "-w", "input.ptx", "-o", "output.cubin"}};
  command.argv.insert(command.argv.end(), flags.begin(), flags.end());
  const ProgramResult ending = run_confined(command, folder.path(), kAssemblyTimeout, Streams::kTogether);
  CompileResult result = ending.succeeded() ? CompileResult() : failure_of_ptxas(ending);
  result.ptx = ptx;
  if (ending.succeeded()) result.cubin = read_cubin(folder.path() / "output.cubin");
  return result;
}

CompileResult assemble_with_nvrtc(Compiler& compiler, const std::string& ptx, const std::vector<std::string>& flags) {
  PtxListing listing = without_debug_information(parse_ptx(ptx));
  std::erase_if(listing, [](const PtxStatement& statement) {
    return statement.text.starts_with(".version") || statement.text.starts_with(".target") ||
           statement.text == kPtxHeadEnd;
  });
  constexpr std::string_view kFirstLine = "/*line 1*/";
  const std::string body = print_ptx_in_place(listing);
  if (body.find(kAfterHeldPtx.substr(0, kAfterHeldPtx.find(' '))) != std::string::npos)
    throw InputError("NVRTC cannot be handed one of the strings in this PTX; give a ptxas program as --toolkit");
  CompileRequest request = {.source = source_holding_ptx(fmt::format("{}{}{}", kPtxHeadEnd, kFirstLine, body)),
                            .mode = &mode_without_flags(),
                            .timeout = kAssemblyTimeout};
  for (const std::string& flag : flags) request.extra_flags.push_back("-Xptxas=" + flag);
  // Otherwise NVRTC gives ptxas the opposite.
  if (std::ranges::count(flags, "--fmad=false") == 0) request.extra_flags.emplace_back("--fmad=true");
  std::erase(request.extra_flags, "-Xptxas=--fmad=false");
  CompileResult result = compiler.compile(request);
  result.ptx = ptx;
  if (result.status == CompileResult::kCompiled) return result;
  result.stage = "ptxas";
  request.ptx_only = true;
  if (result.status == CompileResult::kRejected)
    result.log = with_own_line_numbers(result.log, lines_before(compiler.compile(request).ptx, kFirstLine));
  return result;
}

int newest_ptx_of_program(const std::filesystem::path& ptxas, Arch arch) {
  constexpr std::string_view kAnswer = "current version is '";
  const std::string log = assemble_with_program(ptxas, ".version 99.0\n", arch, {}).log;
  const size_t found = log.find(kAnswer);
  if (found == std::string::npos) throw MachineError(fmt::format("{} does not work: {}", ptxas.string(), log));
  return ptx_version_in(std::string_view(log).substr(found + kAnswer.size()));
}

int newest_ptx_of_nvrtc(Compiler& compiler) {
  const CompileResult empty = compiler.compile({.mode = &mode_without_flags(), .ptx_only = true});
  const std::optional<PtxHeader> header = header_of(parse_ptx(empty.ptx));
  if (!header) throw MachineError(fmt::format("NVRTC {} does not work: {}", compiler.toolkit().name(), empty.log));
  return header->version;
}

}  // namespace warpdiff
