#pragma once

#include <functional>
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

  [[nodiscard]] Verdict verdict() const { return outcome.verdict; }
  [[nodiscard]] bool is_refused() const { return refusal != Refusal::kNone; }
};

struct Difference {
  std::string text;
  std::string doubt = {};  // Why it may have nothing to do with the code, as a difference in timings has not.
};

// A user's .cu file, read as a whole program or as a kernel to launch.
class FileSubject {
 public:
  FileSubject() = default;
  FileSubject(const FileSubject&) = delete;
  FileSubject& operator=(const FileSubject&) = delete;
  virtual ~FileSubject() = default;

  // One result for each build. What has compiled is kept for `run`.
  virtual std::vector<FileRun> compile(std::span<const Build> builds) = 0;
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
  virtual Explanation explain(const Failure& failure, const Build& build,
                              const std::function<Verdict(const BuildMode&)>& verdict_in) = 0;

  [[nodiscard]] virtual const Testbed& testbed() const = 0;  // Starting afresh may move it to another GPU.
  [[nodiscard]] virtual FileKind kind() const = 0;
  [[nodiscard]] virtual std::chrono::milliseconds time_limit() const = 0;
};

}  // namespace warpdiff
