#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "runner/compile/nvcc.h"
#include "runner/process/confined_run.h"
#include "runner/replay/replay.h"

namespace warpdiff {

// What one build of a user's file did, once.
struct FileRun {
  Build build;
  Outcome outcome;  // kCompiled if it has not run, kAgree if it ran to its end.
  Refusal refusal = Refusal::kNone;
  std::string log = {};                 // The compiler's, or a program's last lines.
  std::vector<Outputs> outputs = {};    // A kernel's, for each input set.
  std::vector<std::string> lines = {};  // A program's, as printed_lines gives them.
  int exit_status = 0;
  std::map<std::string, int64_t> answers = {};  // What the runtime told a program about its own code.
  std::chrono::milliseconds duration = {};

  [[nodiscard]] Verdict verdict() const { return outcome.verdict; }
  [[nodiscard]] std::string_view build_name() const { return build.mode->name; }
  [[nodiscard]] bool is_refused() const { return refusal != Refusal::kNone; }
  [[nodiscard]] bool has_ended() const { return verdict() == Verdict::kAgree; }
  [[nodiscard]] bool has_succeeded() const { return has_ended() && exit_status == 0; }
  [[nodiscard]] bool has_hung() const { return verdict() == Verdict::kHang; }
};

FileRun run_of(const Build& build, const CompileResult& compiled);

struct Difference {
  std::string text;
  std::string doubt = {};  // Why it may have nothing to do with the code.
};

using VerdictIn = std::function<Verdict(const BuildMode&)>;

// A user's file, read as a whole program or as a kernel to launch.
class FileSubject {
 public:
  explicit FileSubject(std::chrono::milliseconds time_limit) : time_limit(time_limit) {}
  FileSubject(const FileSubject&) = delete;
  FileSubject& operator=(const FileSubject&) = delete;
  virtual ~FileSubject() = default;

  // One result for each build. What has compiled is kept for `run`.
  virtual std::vector<FileRun> compile(std::span<const Build> builds) = 0;
  // With its PTX, unless that is made only while linking.
  virtual const CompileResult& code(const Build& build) = 0;
  // Compiles if need be, and runs if there is a GPU. InputError if the launch does not fit the code.
  virtual FileRun run(const Build& build) = 0;
  // Whatever follows happens in fresh processes, and what failed to compile is tried again.
  virtual void start_afresh() = 0;

  // Between two runs that ended by themselves, which the text calls by these names.
  [[nodiscard]] virtual std::optional<Difference> difference(const FileRun& first, std::string_view first_name,
                                                             const FileRun& second,
                                                             std::string_view second_name) const = 0;
  // Runs the build by itself, for a sanitizer to watch.
  virtual Command command_for(const Build& build) = 0;
  // Of a failure in that build. `verdict_in` judges the other modes.
  virtual Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in) = 0;

  // Lines on what was assumed or left out.
  [[nodiscard]] virtual std::string notes() const = 0;
  [[nodiscard]] virtual const Testbed& testbed() const = 0;  // Starting afresh may move it to another GPU.

  std::chrono::milliseconds time_limit;  // For each run.
};

}  // namespace warpdiff
