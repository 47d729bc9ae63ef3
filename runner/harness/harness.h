#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "corpus/compiler_feature.h"
#include "corpus/record/announcement.h"
#include "corpus/tally.h"
#include "runner/compile/compiler.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

// A failure of a whole module that neither of its halves shows.
struct ModuleFailure {
  Outcome outcome;
  Neighbours neighbours;
};

// Why a build did not take a source, if that is not its own failure.
enum class Refusal : uint8_t {
  kNone,
  kRejected,  // The compiler blames the source.
  kSkipped,   // See CompileResult. The verdict is kInvalid.
};

// What became of one program in one build. kAgree only says that it ran: nothing has been compared yet.
struct Observation {
  Outcome outcome;
  Digest digest = 0;
  Outputs outputs = {};
  std::string log = {};
  Refusal refusal = Refusal::kNone;
  std::optional<ModuleFailure> module_failure = {};  // On the module's first program.
  CompilerFeatures features = {};
  std::string dissent = {};  // Names a GPU that got it wrong while a like one got it right.
  std::vector<Observation> relaunches = {};

  // The first launch that went wrong, or else the first.
  [[nodiscard]] const Observation& worst(Digest expected) const;
  [[nodiscard]] Outcome against(Digest expected) const;
};

Observation observation_of(const CompileResult& result);
Observation observation_of(RunResult result);

// By program, and its position in a module of so many.
using LaunchCache = std::map<std::tuple<const Program*, size_t, size_t>, Launch>;

using ShouldStop = std::function<bool()>;

struct Watch {
  bool execute = true;    // If the testbed can.
  int launches_each = 1;  // None follows a fault or a hang.
  bool outputs = false;
  bool in_bulk = false;
  Tally* tally = nullptr;  // Gets the opcodes of the compiled code, and the time spent waiting for the GPU.
  uint64_t* ptx_instructions =
      nullptr;  // Counts those that ptxas has compiled, where the build gives its PTX for free.
  bool features = false;
  FeatureNames* feature_names = nullptr;  // Gets their names.
  LaunchCache* launches = nullptr;        // Saves drawing the same inputs for each build.
  ShouldStop should_stop = {};            // Asked before a module is split, which can take many compiles.
  // After so long on one module, further parts that fail as a program of it did are skipped, and not split.
  std::optional<double> tracing_seconds = {};
};

// A module was left half-traced, because Watch::should_stop said so.
struct OutOfTime {};

// Programs that can share a module, and where each stands among those that they were taken from.
struct ModuleMembers {
  std::vector<const Program*> programs;
  std::vector<size_t> indices;
};

// One for each Linkage.
std::vector<ModuleMembers> modules_of(std::span<const Program* const> programs);

// The programs' module, for any mode.
CompileRequest request_for(std::span<const Program* const> programs);

// One thread's compiler processes, and its way to the GPU.
class Harness {
 public:
  explicit Harness(Testbed testbed) : testbed_(std::move(testbed)), compiler_(testbed_.toolkit, testbed_.arch) {}

  // Builds the programs as one module for each Linkage. If one fails, splits it until the failure is traced to its
  // programs.
  std::vector<Observation> observe(std::span<const Program* const> programs, const BuildMode& mode,
                                   const Watch& watch = {});

  // Builds the program among its neighbours, if it has any, and runs it alone.
  Observation observe(const Program& program, const Neighbours& neighbours, const BuildMode& mode,
                      const Watch& watch = {});

  CompileResult compile(std::span<const Program* const> programs, const BuildMode& mode, bool want_ptx);

  void move_to_next_gpu() {
    if (testbed_.cards && testbed_.gpu) testbed_.move_to(testbed_.cards->after(*testbed_.gpu));
  }

  [[nodiscard]] const Testbed& testbed() const { return testbed_; }
  [[nodiscard]] Compiler& compiler() { return compiler_; }

 private:
  [[nodiscard]] CompileRequest request_in(const BuildMode& mode, std::span<const Program* const> programs,
                                          bool want_ptx) const;
  CompileResult compile(const CompileRequest& request);
  CompileResult compile_unless_recent(const CompileRequest& request);
  struct Tracing;
  std::vector<Observation> observe_module(std::span<const Program* const> programs, const BuildMode& mode,
                                          const Watch& watch, Tracing& tracing);
  // Why not even the simplest program with children works in this mode; empty if it does.
  const std::string& child_launch_trouble(const BuildMode& mode, bool execute);

  // Runs `count` programs from `first` on.
  std::vector<Observation> observe_whole(std::span<const Program* const> programs, size_t first, size_t count,
                                         const BuildMode& mode, const Watch& watch);

  Testbed testbed_;
  Compiler compiler_;
  // The last few that compiled. Triage asks about one program several times, and a large one can take many seconds.
  std::deque<std::pair<CompileRequest, CompileResult>> recent_;
  std::map<std::pair<const BuildMode*, bool>, std::string> child_launch_troubles_;
};

}  // namespace warpdiff
