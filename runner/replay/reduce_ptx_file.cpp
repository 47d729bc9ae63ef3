#include "runner/replay/reduce_ptx_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "runner/campaign/interrupt.h"
#include "runner/compile/source_text.h"
#include "runner/ptx/reduce_ptx.h"
#include "runner/replay/inquiry.h"
#include "runner/replay/launch_comment.h"
#include "runner/replay/lone_kernel.h"

namespace warpdiff {
namespace {

// Each costs the GPU's other users too.
constexpr int kMostStalls = 40;

class PtxTrials {
 public:
  explicit PtxTrials(const JudgedFile& judged) : file_(judged.opened.file), failure_(judged.result.failure) {
    file_.path = scratch_.path() / "reduced.ptx";
    file_.flags.is_quick = true;
    const Testbed& testbed = file_.harness->testbed();
    // Wrong code was accused only without contraction.
    const bool fuses = file_.builds.front().fuses && !failure_.needs_running();
    const auto is_other = [&](const Build& build) { return build.mode->name != failure_.build; };
    const auto reference = std::ranges::find_if(file_.builds, is_other);
    std::vector<Build> builds = {{&testbed.mode(failure_.build), fuses}};
    if (reference != file_.builds.end()) builds.insert(builds.begin(), {reference->mode, fuses});
    file_.builds = std::move(builds);
  }

  [[nodiscard]] std::string text_of(const PtxCandidate& candidate) const {
    return (failure_.needs_running() ? launch_comment(launch_of(candidate)) : "") + print_ptx(candidate.listing);
  }

  bool still_fails(const PtxCandidate& candidate) {
    return with_subject(candidate, [&](FileSubject& subject, UserFile& file) {
      if (!failure_.needs_running())
        return subject.compile({&file.builds.back(), 1}).front().outcome == failure_.outcome;
      if (!std::ranges::all_of(subject.compile(file.builds), is_pass, &FileRun::verdict)) return false;
      const FileRun reference = counting_stalls(subject.run(file.builds.front()));
      if (!reference.has_ended()) return false;
      const FileRun run = counting_stalls(subject.run(file.builds.back()));
      if (!run.has_ended()) return run.outcome == failure_.outcome;
      return failure_.outcome.verdict == Verdict::kMismatch && subject.difference(reference, "", run, "").has_value();
    });
  }

  bool is_sound(const PtxCandidate& candidate) {
    return with_subject(
        candidate, [&](FileSubject& subject, UserFile& file) { return inquire(subject, file).failure == failure_; });
  }

  [[nodiscard]] bool has_stalled_too_often() const { return stalls_ >= kMostStalls; }

 private:
  [[nodiscard]] LaunchFlags launch_of(const PtxCandidate& candidate) const {
    LaunchFlags launch = file_.launch;
    if (candidate.has_one_block) launch.grid = "1";
    if (candidate.has_one_thread) launch.block = "1";
    return launch;
  }

  bool with_subject(const PtxCandidate& candidate, const std::function<bool(FileSubject&, UserFile&)>& test) {
    UserFile file = file_;
    file.launch = launch_of(candidate);
    write_file(file.path, print_ptx(candidate.listing));
    try {
      return test(*subject_of(file), file);
    } catch (const InputError&) {
      return false;
    }
  }

  FileRun counting_stalls(FileRun run) {
    constexpr int kFaultsForHang = 8;
    stalls_ += run.has_hung() ? kFaultsForHang : run.verdict() == Verdict::kFault ? 1 : 0;
    return run;
  }

  TemporaryFolder scratch_;
  UserFile file_;
  Failure failure_;
  int stalls_ = 0;
};

PtxRun run_facts(LoneKernel& kernel, const Build& build) {
  std::map<std::pair<size_t, size_t>, size_t> bytes;
  size_t parameters = 0;
  size_t offset = 0;
  for (const ArgumentSpec& spec : kernel.settle_call(build).arguments) {
    if (spec.role == ArgumentSpec::Role::kSymbol) continue;
    if (!spec.is_field) std::tie(parameters, offset) = std::pair(parameters + 1, 0);
    if (spec.is_buffer()) bytes[{parameters - 1, offset}] = spec.bytes();
    offset += spec.passed_bytes();
  }
  return {kernel.symbol(), [bytes](const ParameterSlot& slot) {
            const auto found = bytes.find({slot.parameter, slot.offset});
            return found == bytes.end() ? 0 : found->second;
          }};
}

}  // namespace

std::string reduce_ptx_file(const JudgedFile& judged, const std::filesystem::path& output,
                            std::optional<double> seconds) {
  const UserFile& file = judged.opened.file;
  const std::string original = read_source(file.path);
  write_file(output / "original.ptx", read_file(file.path));
  std::optional<PtxRun> run;
  if (judged.result.failure.needs_running())
    run = run_facts(dynamic_cast<LoneKernel&>(*judged.opened.subject), file.builds.back());

  PtxTrials trials(judged);
  const auto start = std::chrono::steady_clock::now();
  const auto should_stop = [&] {
    return is_interrupted() || trials.has_stalled_too_often() ||
           (seconds && std::chrono::steady_clock::now() - start >= std::chrono::duration<double>(*seconds));
  };
  const std::string reduced = trials.text_of(reduce_ptx(parse_ptx(original), run,
                                                        {std::bind_front(&PtxTrials::still_fails, &trials),
                                                         std::bind_front(&PtxTrials::is_sound, &trials), should_stop}));
  write_file(output / "reduced.ptx", reduced);
  return fmt::format("Reduced from {} to {} lines{}.\n", std::ranges::count(original, '\n'),
                     std::ranges::count(reduced, '\n'),
                     should_stop() ? " before it was stopped; reduce reduced.ptx to go on" : "");
}

}  // namespace warpdiff
