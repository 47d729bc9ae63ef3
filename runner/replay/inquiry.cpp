#include "runner/replay/inquiry.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/naming.h"
#include "generator/input_error.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace {

using FileRuns = std::vector<FileRun>;

constexpr std::string_view kCaution =
    "Undefined behaviour that no tool sees remains possible: signed overflow, a false __restrict__, an uninitialised\n"
    "variable, a race in global memory. Functions such as sinf and __expf may also round otherwise on constants.\n";

std::string_view build_name(const FileRun& run) { return run.build.mode->name; }
bool is_debug(const FileRun& run) { return build_name(run) == "G"; }
bool has_ended(const FileRun& run) { return run.verdict() == Verdict::kAgree; }
bool has_succeeded(const FileRun& run) { return has_ended(run) && run.exit_status == 0; }
bool has_hung(const FileRun& run) { return run.verdict() == Verdict::kHang; }

std::string describe_ending(const FileRun& run) {
  if (has_ended(run)) return fmt::format("exit status {}", run.exit_status);
  return fmt::format("a {} ({})", name_of(run.verdict()), run.outcome.signature);
}

bool is_misaligned(const FileRun& run) {
  const std::string& error = run.outcome.signature;
  return error == "CUDA_ERROR_MISALIGNED_ADDRESS" || error == "cudaErrorMisalignedAddress" ||
         (!has_succeeded(run) && run.log.find("misaligned address") != std::string::npos);
}

// The run that the others are held against, and the last one that departs from it.
struct Dispute {
  const FileRun& reference;
  const FileRun& blamed;
  Outcome outcome;
};

class Inquirer {
 public:
  Inquirer(FileSubject& subject, const Inquiry& inquiry) : subject_(subject), inquiry_(inquiry) {}

  Replay judge(const std::vector<Build>& builds) {
    FileRuns runs = subject_.compile(builds);
    // A compiler's crash is a finding whichever kernel is meant and however it is launched.
    if (!std::ranges::all_of(runs, is_pass, &FileRun::verdict)) return judge_compiles(runs);
    for (FileRun& run : runs) run = subject_.run(run.build);
    if (!subject_.testbed().gpu) return without_bug(Verdict::kCompiled);
    Replay result = judge_runs(runs);
    result.details += checks_;
    if (is_bug(result.failure.outcome.verdict) && !inquiry_.is_trusted) result.details += kCaution;
    return result;
  }

 private:
  Replay judge_compiles(const FileRuns& runs) {
    const Ruling ruling = ruling_on(runs, runs.front());
    if (!is_bug(ruling.failure.outcome.verdict)) {
      const bool is_broken = runs.front().refusal == Refusal::kRejected;
      return without_bug(Verdict::kInvalid, is_broken ? runs.front().log : ruling.problem);
    }
    const FileRun& blamed = runs[ruling.blamed];
    // Without optimisation, dead code counts against limits, and no constant reaches an asm operand.
    if (blamed.is_refused() && is_debug(blamed) && !inquiry_.is_trusted)
      return only_debug_fails("a refusal", blamed.log);
    const Failure& failure = ruling.failure;
    const Rate rate = inquiry_.is_quick ? Rate() : rate_in_fresh_processes(blamed);
    if (rate.failures < std::min(rate.tries, 2)) {
      return without_bug(Verdict::kFlaky, fmt::format("build {} gave {}, but not again in fresh processes",
                                                      failure.build, name_of(blamed.verdict())));
    }
    Replay result = accuse(failure, blamed.build, blamed.log, [&](const Build& other) {
      return subject_.compile({&other, 1}).front().verdict();
    });
    result.rate = rate;
    if (!rate.is_steady()) result.title += ", " + describe(rate, failure);
    return result;
  }

  // One try is enough if it fails alike.
  Rate rate_in_fresh_processes(const FileRun& failed) {
    const int most_tries = failed.verdict() == Verdict::kCompilerCrash ? 12 : 1;
    Rate rate = {0, 0};
    do {
      subject_.start_afresh();
      const Outcome outcome = subject_.compile({&failed.build, 1}).front().outcome;
      ++rate.tries;
      if (outcome.verdict != failed.verdict()) continue;
      ++rate.failures;
      rate.site_varies |= outcome != failed.outcome;
    } while (!rate.is_steady() && rate.tries < most_tries);
    return rate;
  }

  Replay judge_runs(const FileRuns& runs) {
    const std::optional<Dispute> dispute = dispute_in(runs);
    if (!dispute && inquiry_.is_quick) return without_bug(Verdict::kAgree);
    if (auto result = own_fault(runs, dispute.has_value())) return *result;
    const std::string first_gpu = subject_.testbed().on_gpu(Verdict::kAgree);
    if (dispute) subject_.start_afresh();
    for (const FileRun& run : runs) {
      if (auto result = instability(run, first_gpu, dispute && !has_hung(run) ? 2 : 1)) return *result;
    }
    return dispute ? settle(*dispute, runs) : agreement(runs.front());
  }

  // Every run is known to repeat.
  Replay settle(const Dispute& dispute, const FileRuns& runs) {
    const auto& [reference, blamed, outcome] = dispute;
    const Difference shown = outcome.verdict == Verdict::kMismatch
                                 ? *subject_.difference(reference, build_name(reference), blamed, build_name(blamed))
                                 : Difference{blamed.log};
    if (!shown.doubt.empty()) return flaky("the builds print different lines, but " + shown.doubt, shown.text);
    if (is_misaligned(blamed) && !inquiry_.is_trusted) {
      return without_bug(Verdict::kInvalid,
                         fmt::format("a misaligned access in build {}\nThe optimiser relies on each type's alignment: "
                                     "look for a pointer cast to a wider type, such as int4 or float2.\n",
                                     build_name(blamed)));
    }
    if (blamed.build.fuses) return retry_unfused(runs, shown.text);
    const Failure failure = {outcome, std::string(build_name(blamed))};
    return accuse(failure, blamed.build, shown.text, [&](const Build& other) {
      try {
        const FileRun run = subject_.run(other);
        return run.is_refused() ? Verdict::kInvalid : against(run, reference).verdict;
      } catch (const InputError&) {
        return Verdict::kInvalid;
      }
    });
  }

  Replay retry_unfused(const FileRuns& fused, const std::string& difference) {
    std::vector<Build> builds;
    for (const FileRun& run : fused) builds.push_back({run.build.mode, false});
    FileRuns runs = subject_.compile(builds);
    if (!std::ranges::all_of(runs, is_pass, &FileRun::verdict)) return judge_compiles(runs);
    for (FileRun& run : runs) run = subject_.run(run.build);
    Replay result = judge_runs(runs);
    if (result.failure.outcome.verdict == Verdict::kAgree) {
      result.title = "the builds differ only by contraction into fused multiply-adds, which is allowed";
      result.details = difference +
                       "With --fmad=false they agree. An optimised build rounds a*b+c once, and -G rounds it twice.\n"
                       "Write fmaf(a, b, c) or __fadd_rn(__fmul_rn(a, b), c) where the rounding matters.\n";
    } else if (is_bug(result.failure.outcome.verdict)) {
      result.details += "It fails with --fmad=false too, which is what is shown here.\n";
    }
    return result;
  }

  [[nodiscard]] Outcome against(const FileRun& run, const FileRun& reference) const {
    if (!has_ended(run) || !has_ended(reference)) return run.outcome;
    return {subject_.difference(reference, "", run, "") ? Verdict::kMismatch : Verdict::kAgree};
  }

  [[nodiscard]] Ruling ruling_on(const FileRuns& runs, const FileRun& reference) const {
    std::vector<Testimony> testimonies;
    for (const FileRun& run : runs)
      testimonies.push_back({run.build.mode, against(run, reference), run.refusal, run.log});
    return warpdiff::judge(testimonies);
  }

  [[nodiscard]] std::optional<Dispute> dispute_in(const FileRuns& runs) const {
    const auto good = std::ranges::find_if(runs, has_succeeded);
    const FileRun& reference = good == runs.end() ? runs.front() : *good;
    const Ruling ruling = ruling_on(runs, reference);
    if (!is_bug(ruling.failure.outcome.verdict)) return std::nullopt;
    return Dispute{reference, runs[ruling.blamed], ruling.failure.outcome};
  }

  std::optional<Replay> own_fault(const FileRuns& runs, bool is_disputed) {
    const auto debug = std::ranges::find_if(runs, is_debug);
    const FileRun& plainest = debug == runs.end() ? runs.front() : *debug;
    // Only the plainest build is watched: in another, a bad address may be the compiler's doing.
    if (!has_hung(plainest) && checks_.empty()) {
      const SanitizerReport report = sanitize(subject_, plainest.build, is_disputed);
      if (report.finding.empty()) {
        checks_ = report.summary;
      } else if (!inquiry_.is_trusted || has_succeeded(plainest)) {
        return without_bug(Verdict::kInvalid, report.finding);
      }
    }
    if (std::ranges::all_of(runs,
                            [](const FileRun& run) { return run.verdict() == Verdict::kFault || has_hung(run); })) {
      const bool is_program = subject_.kind() == FileKind::kProgram;
      return without_bug(Verdict::kInvalid,
                         fmt::format("every build ends in {}, so check the {}{}\n{}", describe_ending(plainest),
                                     is_program ? "program" : "kernel and its --grid, --block and --arg",
                                     has_hung(plainest) ? ", or raise --time-limit" : "", plainest.log));
    }
    // -G is many times slower, needs more registers and stack, and runs the dead code.
    const bool fails_alone = has_ended(plainest) ? !has_succeeded(plainest) && std::ranges::any_of(runs, has_succeeded)
                                                 : plainest.verdict() != Verdict::kLoadFailure;
    if (!is_debug(plainest) || !fails_alone || inquiry_.is_trusted) return std::nullopt;
    if (has_ended(plainest) && plainest.build.fuses) return std::nullopt;  // A check of floats may be what fails.
    return only_debug_fails(describe_ending(plainest),
                            plainest.log + (has_hung(plainest) ? "Try a higher --time-limit.\n" : ""));
  }

  static Replay only_debug_fails(const std::string& ending, const std::string& log) {
    return without_bug(Verdict::kInvalid, fmt::format("only build G ends in {}, so it cannot say what is right\n{}"
                                                      "To compare without it, give --builds ptxas-O0,O3.\n",
                                                      ending, log));
  }

  std::optional<Replay> instability(const FileRun& first, const std::string& first_gpu, int repeats) {
    const std::string racy =
        fmt::format("build {} gives one result{} and then another{}, which suggests a race or a bad card",
                    build_name(first), first_gpu, subject_.testbed().on_gpu(Verdict::kAgree));
    for (; repeats > 0; --repeats) {
      const FileRun again = subject_.run(first.build);
      if (again.outcome != first.outcome) {
        return without_bug(Verdict::kFlaky, fmt::format("{}\nfirst {}, then {}\n", racy, describe_ending(first),
                                                        describe_ending(again)));
      }
      const auto difference = has_ended(first) ? subject_.difference(first, "one run", again, "another") : std::nullopt;
      if (!difference) continue;
      if (difference->doubt.empty()) return flaky(racy, difference->text);
      return flaky(fmt::format("build {} prints something else each time; {}", build_name(first), difference->doubt),
                   difference->text);
    }
    return std::nullopt;
  }

  [[nodiscard]] Replay flaky(const std::string& title, const std::string& difference) const {
    const bool prints = subject_.kind() == FileKind::kProgram;
    return without_bug(
        Verdict::kFlaky,
        fmt::format("{}\n{}{}", title, difference,
                    prints ? "To compare the rest, leave such lines out with --ignore-lines TEXT.\n" : ""));
  }

  static Replay agreement(const FileRun& run) {
    Replay result = without_bug(Verdict::kAgree);
    if (run.exit_status != 0) result.details = fmt::format("Each ends in {}:\n{}", describe_ending(run), run.log);
    return result;
  }

  Replay accuse(const Failure& failure, const Build& build, const std::string& evidence,
                const std::function<Verdict(const Build&)>& verdict_in) {
    if (inquiry_.has_fast_math && failure.outcome.verdict == Verdict::kMismatch) {
      return without_bug(Verdict::kInvalid,
                         "the builds differ, but --use_fast_math allows that; try without it\n" + evidence);
    }
    Replay result = {.failure = failure, .details = evidence};
    result.title = fmt::format("{} in {}", name_of(failure.outcome.verdict), failure.build);
    if (inquiry_.is_quick) return result;
    result.explanation = subject_.explain(failure, build, [&](const BuildMode& mode) {
      return verdict_in({&mode, build.fuses});
    });
    result.title = fmt::format("{} in {}", headline(result.explanation.stage, failure.outcome), failure.build);
    std::vector<std::string> hiding;
    for (const BuildVerdict& other : result.explanation.builds) {
      if (is_pass(other.verdict) && !other.flags.empty()) hiding.push_back(other.flags);
    }
    if (!hiding.empty()) result.details += fmt::format("Each of these hides it: {}\n", fmt::join(hiding, "; "));
    return result;
  }

  FileSubject& subject_;
  const Inquiry& inquiry_;
  std::string checks_;  // What the sanitizer said, once it has run.
};

}  // namespace

Replay inquire(FileSubject& subject, const Inquiry& inquiry) {
  return Inquirer(subject, inquiry).judge(inquiry.builds);
}

}  // namespace warpdiff
