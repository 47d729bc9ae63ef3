// An independent check of the interpreter and the emitter: the host's C++ compiler must give the same outputs, and
// UBSan must find nothing in what the interpreter calls defined.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "generator/emit/cuda_words.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/launch/contents.h"
#include "generator/sweep/context_sweep.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

constexpr uint64_t kSeeds = 250;
constexpr uint64_t kContextKernels = 12;
constexpr uint64_t kSpelledSeeds = 50;
constexpr uint32_t kBlocks = 16;  // They run one after another, each on inputs of its own.
constexpr std::string_view kBeyondTheShim =
    "-ptx,-video,-mma,-half,-packed,-dpx,-rounding,-warp,-address-spaces,-clusters,-child-launches,-printf,"
    "-fp8,-memory-views,-cache-hints,-grid-constants,-assumptions,-memory-orders,-wide-atomics,-async-copies,-"
    "mbarriers,"
    "-named-barriers,-elect,-matrix-moves,-tensor-cores,-distributed-shared";

struct Sample {
  uint64_t seed;
  Program program;
  Outputs outputs;
};

std::vector<Sample> defined_with_one_thread() {
  const GenerationOptions options = generation_options({}, kBeyondTheShim);
  std::vector<Sample> samples;
  const GenerationOptions spelled = with_profile(options, "cpp").value();
  for (uint64_t seed = 0; seed < kSeeds + kSpelledSeeds + kContextKernels; ++seed) {
    Program program = seed < kSeeds + kSpelledSeeds ? generate(seed, seed < kSeeds ? options : spelled).program
                                                    : ContextSweep(options).kernel(seed);
    program.shape = {.blocks = kBlocks};
    Interpretation result = interpret(program);
    if (result.defined()) samples.push_back({seed, std::move(program), std::move(result.outputs)});
  }
  return samples;
}

std::string hex(const Bytes& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

// A statement that launches the program and prints its outputs as one line.
std::string launch_statement(const Launch& launch) {
  std::string text = "{\n";
  for (const SymbolContents& symbol : launch.symbols) {
    text += fmt::format("memcpy(&{0}, HostBytes({1}, \"{2}\").bytes, {1});\n", symbol.symbol, symbol.contents.size(),
                        hex(symbol.contents));
  }
  std::vector<std::string> passed;
  std::string printing;
  for (const Argument& argument : launch.arguments) {
    const std::string name = fmt::format("argument{}", passed.size());
    text += fmt::format("HostBytes {}({}, \"{}\");\n", name, argument.size, hex(argument.contents));
    passed.push_back(fmt::format("{}{{{}}}", argument.kind == Argument::Kind::kValue ? "AsValue" : "AsPointer", name));
    if (argument.kind == Argument::Kind::kOutput) printing += name + ".print();\n";
  }
  text += fmt::format("for (blockIdx.x = 0; blockIdx.x < {}; ++blockIdx.x) {}({});\n", launch.grid[0], launch.kernel,
                      fmt::join(passed, ", "));
  return text + printing + "puts(\"\");\nfflush(stdout);\n}\n";
}

std::string dynamic_shared_definition(const Program& program, ModuleSlot slot) {
  const auto array = std::ranges::find(program.globals, Storage::kDynamicShared, &Variable::storage);
  if (array == program.globals.end()) return "";
  return fmt::format("__shared__ {}{} {}{};\n", array->is_volatile ? "volatile " : "",
                     cuda_type(program, array->type, slot), symbol_name(array->name, slot), cuda_extents(array->type));
}

std::string host_source(const std::vector<Sample>& samples) {
  std::vector<const Program*> programs;
  std::string definitions;
  std::string launches;
  for (const Sample& sample : samples) {
    const ModuleSlot slot = {programs.size(), samples.size()};
    programs.push_back(&sample.program);
    definitions += dynamic_shared_definition(sample.program, slot);
    launches += launch_statement(launch_of(sample.program, slot));
  }
  return emit_module(programs) + definitions + "int main() {\n" + launches + "}\n";
}

// The lines that the source prints, up to where UBSan stops it. The folder is kept if anything fails.
std::vector<std::string> build_and_run(const std::string& source, const std::filesystem::path& folder) {
  std::ofstream(folder / "programs.cpp") << source;
  const std::string command = fmt::format(
      "g++ -std=c++20 -w -Wno-psabi -ffp-contract=off -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover "
      "-include generator/interp/testdata/cuda_on_host.h '{0}/programs.cpp' -o '{0}/programs' && "
      "'{0}/programs' >'{0}/printed'",
      folder.string());
  EXPECT_EQ(std::system(command.c_str()), 0) << command;
  std::ifstream printed(folder / "printed");
  std::vector<std::string> lines;
  for (std::string line; std::getline(printed, line);) lines.push_back(line);
  return lines;
}

TEST(Interpret, AgreesWithTheHostCompilerOnSingleThreads) {
  const std::vector<Sample> samples = defined_with_one_thread();
  ASSERT_GT(samples.size(), kSeeds / 2);
  std::string folder = testing::TempDir() + "warpdiff-host-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::vector<std::string> lines = build_and_run(host_source(samples), folder);
  for (size_t position = 0; position < samples.size(); ++position) {
    const Sample& sample = samples[position];
    std::string expected;
    for (const Bytes& output : sample.outputs) expected += hex(output) + ' ';
    ASSERT_TRUE(position < lines.size() && lines[position] == expected)
        << "seed " << sample.seed << ", line " << position + 1 << " of " << folder << "/printed should be\n"
        << expected << '\n'
        << print(sample.program);
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace warpdiff
