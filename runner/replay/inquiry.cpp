#include "runner/replay/inquiry.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/naming.h"
#include "generator/input_error.h"
#include "runner/replay/asm_mistakes.h"
#include "runner/replay/dispute.h"
#include "runner/replay/lone_kernel.h"
#include "runner/replay/name_bug.h"
#include "runner/replay/ptx_builds.h"
#include "runner/replay/sanitizer.h"
#include "runner/replay/steadiness.h"
#include "runner/replay/whole_program.h"

namespace warpdiff {
namespace {

using FileRuns = std::vector<FileRun>;

constexpr std::string_view kCaution =
    "Undefined behaviour that no tool sees remains possible: signed overflow, a false __restrict__, an uninitialised\n"
    "variable, a race in global memory. Functions such as sinf and __expf may also round otherwise on constants.\n";
constexpr std::string_view kPtxCaution =
    "Undefined behaviour that no tool sees remains possible: an uninitialised register, a race in global memory.\n";
// A program that ends within this is small enough to share the GPU with itself.
constexpr std::chrono::seconds kBriefRun(2);
constexpr int kMostRoundsOfAnswers = 4;

bool is_misaligned(const FileRun& run) {
  const std::string& error = run.outcome.signature;
  return error == "CUDA_ERROR_MISALIGNED_ADDRESS" || error == "cudaErrorMisalignedAddress" ||
         (!run.has_succeeded() && run.log.find("misaligned address") != std::string::npos);
}

bool has_stalled(const FileRun& run) { return run.verdict() == Verdict::kFault || run.has_hung(); }

class Inquirer {
 public:
  Inquirer(FileSubject& subject, UserFile& file)
      : subject_(subject),
        program_(dynamic_cast<WholeProgram*>(&subject)),
        kernel_(dynamic_cast<LoneKernel*>(&subject)),
        file_(file),
        runner_(subject) {}

  Replay judge() {
    Replay result = judge_builds(file_.builds);
    if (!result.details.empty() && !result.details.ends_with('\n')) result.details += '\n';
    result.details += runner_.note() + subject_.notes() + checks_.value_or("");
    const Verdict verdict = result.failure.outcome.verdict;
    if (is_bug(verdict) && !fails_to_compile(verdict) && !file_.is_trusted)
      result.details += is_ptx() ? kPtxCaution : kCaution;
    return result;
  }

 private:
  [[nodiscard]] bool is_ptx() const { return file_.kind == FileKind::kPtx; }
  [[nodiscard]] bool is_plainest(const FileRun& run) const {
    return run.build_name() == (is_ptx() ? kPlainPtxBuild : kDebugBuild);
  }
  [[nodiscard]] const FileRun& plainest_of(const FileRuns& runs) const {
    const auto found = std::ranges::find_if(runs, [&](const FileRun& run) { return is_plainest(run); });
    return found == runs.end() ? runs.front() : *found;
  }

  Replay judge_builds(const std::vector<Build>& builds) {
    FileRuns runs = subject_.compile(builds);
    // A compiler's crash is a finding whichever kernel is meant and however it is launched.
    if (!std::ranges::all_of(runs, is_pass, &FileRun::verdict)) return judge_compiles(runs);
    if (kernel_ != nullptr && subject_.testbed().gpu) {
      kernel_->settle_call(builds.back());
      file_.launch = kernel_->launch();
    }
    for (FileRun& run : runs) run = runner_.run(run.build);
    return subject_.testbed().gpu ? judge_runs(runs) : without_bug(Verdict::kCompiled);
  }

  Replay judge_compiles(const FileRuns& runs) {
    const Ruling ruling = ruling_on(subject_, runs, runs.front());
    if (!is_bug(ruling.failure.outcome.verdict)) {
      const bool is_broken = runs.front().refusal == Refusal::kRejected;
      return without_bug(Verdict::kInvalid, is_broken ? runs.front().log : ruling.problem);
    }
    const FileRun& blamed = runs[ruling.blamed];
    // Without optimisation, dead code counts against limits, and no constant reaches an asm operand.
    if (blamed.is_refused() && is_plainest(blamed) && !file_.is_trusted)
      return only_plainest_fails(blamed, "a refusal");
    const Failure& failure = ruling.failure;
    const Rate rate = file_.flags.is_quick ? Rate() : rate_in_fresh_processes(blamed);
    if (rate.failures < std::min(rate.tries, 2)) {
      return without_bug(Verdict::kFlaky, fmt::format("build {} gave {}, but not again in fresh processes",
                                                      failure.build, name_of(blamed.verdict())));
    }
    Replay result = accuse(failure, blamed.build, blamed.log, nullptr, rate.is_steady());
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
    const bool differ = dispute_in(subject_, runs).has_value();
    if (!differ && file_.flags.is_quick) return without_bug(Verdict::kAgree);
    const std::optional<Replay> own_fault = fault_of_file(runs);
    // Starting a program takes long, and builds that agree have repeated each other.
    const bool repeats = !own_fault && (differ || program_ == nullptr);
    const std::optional<Replay> unsteady =
        repeats ? unsteadiness_of(subject_, runner_, runs, plainest_of(runs), differ) : std::nullopt;
    const std::optional<Dispute> dispute = dispute_in(subject_, runs);
    if (auto result = sanitizers_ruling(runs, dispute, unsteady.has_value())) return *result;
    if (own_fault || unsteady) return own_fault ? *own_fault : *unsteady;
    return dispute ? settle(*dispute, runs) : agreement(runs.front());
  }

  // Every run is known to repeat.
  Replay settle(const Dispute& dispute, const FileRuns& runs) {
    const auto& [reference, blamed, outcome] = dispute;
    const Difference shown = evidence_of(subject_, dispute);
    if (program_ != nullptr && program_->answer_alike(runs)) return retry_with_like_answers(runs, shown.text);
    if (!shown.doubt.empty())
      return flaky(subject_, "the builds print different lines, but " + shown.doubt, shown.text);
    if (is_misaligned(blamed) && !file_.is_trusted && !is_ptx()) {
      return without_bug(Verdict::kInvalid,
                         fmt::format("a misaligned access in build {}\nThe optimiser relies on each type's alignment: "
                                     "look for a pointer cast to a wider type, such as int4 or float2.\n",
                                     blamed.build_name()));
    }
    if (blamed.build.fuses) return retry_unfused(runs, shown.text);
    if (auto result = mistake_in_asm(dispute, shown.text)) return *result;
    if (outcome.verdict == Verdict::kMismatch &&
        has_flag(parse_user_flags(file_.flags.compiler_flags), "-use_fast_math") && !is_ptx()) {
      return without_bug(Verdict::kInvalid,
                         "the builds differ, but --use_fast_math allows that; try without it\n" + shown.text);
    }
    return accuse({outcome, std::string(blamed.build_name())}, blamed.build, shown.text, &reference);
  }

  Replay retry_with_like_answers(FileRuns runs, const std::string& difference) {
    if (++rounds_of_answers_ > kMostRoundsOfAnswers)
      return flaky(subject_, "the builds differ, but so does what the runtime tells them of their own code",
                   difference);
    for (FileRun& run : runs) run = runner_.run(run.build);
    Replay result = judge_runs(runs);
    if (result.failure.outcome.verdict != Verdict::kAgree || std::exchange(rounds_of_answers_, 0) == 0) return result;
    result.title = "the builds differ only by what depends on their registers or size, which is allowed";
    result.details =
        difference +
        "The program asks for its kernels' attributes or occupancy. Given the same answers, the builds agree.\n";
    return result;
  }

  Replay retry_unfused(const FileRuns& fused, const std::string& difference) {
    std::vector<Build> builds;
    for (const FileRun& run : fused) builds.push_back({run.build.mode, false});
    Replay result = judge_builds(builds);
    if (result.failure.outcome.verdict == Verdict::kAgree) {
      result.title = "the builds differ only by contraction into fused multiply-adds, which is allowed";
      result.details =
          difference +
          fmt::format("With --fmad=false they agree. An optimised build rounds a*b+c once, and {} rounds it twice.\n{}",
                      is_ptx() ? "-O0" : "-G",
                      is_ptx() ? "Write fma.rn, or mul.rn and add.rn, where the rounding matters.\n"
                               : "Write fmaf(a, b, c) or __fadd_rn(__fmul_rn(a, b), c) where the rounding matters.\n");
    } else if (is_bug(result.failure.outcome.verdict)) {
      result.details += "It fails with --fmad=false too, which is what is shown here.\n";
    }
    return result;
  }

  std::optional<Replay> mistake_in_asm(const Dispute& dispute, const std::string& difference) {
    if (file_.is_trusted || is_ptx()) return std::nullopt;
    const std::vector<SourceFile> sources = source_files_of(file_);
    std::vector<AsmMistake> mistakes = asm_mistakes_in(sources);
    // Constraints mean nothing to ptxas, so what its optimiser alone gets wrong is none of their doing.
    const Build unassembled = {&subject_.testbed().mode(dispute.blamed.build.mode->without_ptxas_optimiser), false};
    if (mistakes.empty() || is_pass(verdict_in(unassembled, &dispute.reference))) return std::nullopt;
    if (mistakes.size() > 1) mistakes.push_back(all_together(mistakes));
    for (const AsmMistake& mistake : mistakes) {
      EditedFile mended(file_, sources, mistake.edits);
      const std::array builds = {dispute.reference.build, dispute.blamed.build};
      if (!std::ranges::all_of(mended.subject().compile(builds), is_pass, &FileRun::verdict)) continue;
      const FileRun reference = mended.subject().run(builds[0]);
      if (!reference.has_ended() ||
          against(subject_, mended.subject().run(builds[1]), reference).verdict != Verdict::kAgree)
        continue;
      return without_bug(Verdict::kInvalid, fmt::format("{}: {}\n{}The builds agree once {}.\n", mistake.first_place,
                                                        mistake.what, difference, mistake.mend));
    }
    return std::nullopt;
  }

  // Without a reference it is only compiled.
  Verdict verdict_in(const Build& build, const FileRun* reference) {
    if (reference == nullptr) return subject_.compile({&build, 1}).front().verdict();
    try {
      const FileRun run = runner_.run(build);
      return run.is_refused() ? Verdict::kInvalid : against(subject_, run, *reference).verdict;
    } catch (const InputError&) {
      return Verdict::kInvalid;
    }
  }

  // Only the plainest build is watched: in another, a bad address may be the compiler's doing.
  std::optional<Replay> sanitizers_ruling(const FileRuns& runs, const std::optional<Dispute>& dispute,
                                          bool is_unsteady) {
    const FileRun& plainest = plainest_of(runs);
    if (plainest.has_hung() || checks_) return std::nullopt;
    const bool knows_all_code =
        program_ == nullptr ? file_.kind != FileKind::kNvccKernel : !program_->has_more_device_code();
    SanitizerRequest request = {
        plainest.build, sanitizer_tools_for(knows_all_code ? subject_.code(plainest.build).ptx : "", file_.kind),
        dispute || is_unsteady};
    if (plainest.has_ended() && plainest.duration < kBriefRun && file_.flags.jobs > 1)
      request.usual_exit_status = plainest.exit_status;
    const SanitizerReport report = sanitize(subject_, request);
    checks_ = report.summary;
    if (report.claim.empty() || (file_.is_trusted && !plainest.has_succeeded())) return std::nullopt;
    const std::string claim =
        fmt::format("{} claims an error in build {}: {}", report.tool, plainest.build_name(), report.claim);
    const std::string comparison = dispute ? fmt::format("The builds differ:\n{}", evidence_of(subject_, *dispute).text)
                                   : is_unsteady ? "A build's results change from run to run.\n"
                                                 : "The builds agree.\n";
    const bool is_about_barriers = report.tool == "racecheck" || report.tool == "synccheck";
    const bool is_settled = !dispute && !is_unsteady;
    const std::optional<Build> witness = is_about_barriers ? witness_for(runs, is_settled) : std::nullopt;
    if (!witness || sanitize(subject_, {*witness, {report.tool}}).silent.empty())
      return without_bug(Verdict::kInvalid, claim + comparison);
    *checks_ += fmt::format("{}It claims none in build {}.\n", claim, witness->mode->name);
    if (!dispute || is_settled) return std::nullopt;
    // The witness makes the same accesses. If it agrees with the optimised builds, the plainest one has lost a barrier.
    const FileRun reference = runner_.run(*witness);
    const auto stands_alone = [&](const FileRun& run) {
      return is_pass(against(subject_, run, reference).verdict) != (&run == &plainest);
    };
    if (!reference.has_succeeded() || !std::ranges::all_of(runs, stands_alone))
      return without_bug(Verdict::kInvalid, "the builds differ, and a race is not ruled out\n" + comparison);
    const Dispute turned = {reference, plainest, against(subject_, plainest, reference)};
    return accuse({turned.outcome, std::string(plainest.build_name())}, plainest.build,
                  evidence_of(subject_, turned).text, &reference, false);
  }

  // A build in which a race of the source would show as well. The optimiser may remove one, which matters only if the
  // builds differ. ptxas does not.
  std::optional<Build> witness_for(const FileRuns& runs, bool do_builds_agree) {
    const bool can_skip_optimiser = file_.kind == FileKind::kKernel;
    const Build witness =
        can_skip_optimiser ? Build{&subject_.testbed().mode("raw-ptx"), runs.back().build.fuses} : runs.back().build;
    const bool is_telling = can_skip_optimiser || (!is_plainest(runs.back()) && (is_ptx() || do_builds_agree));
    return is_telling && verdict_in(witness, nullptr) == Verdict::kCompiled ? std::optional(witness) : std::nullopt;
  }

  [[nodiscard]] std::optional<Replay> fault_of_file(const FileRuns& runs) const {
    const FileRun& plainest = plainest_of(runs);
    if (std::ranges::all_of(runs, has_stalled)) {
      return without_bug(Verdict::kInvalid,
                         fmt::format("every build ends in {}, so check the {}{}\n{}", describe_ending(plainest),
                                     program_ != nullptr ? "program" : "kernel and its --grid, --block and --arg",
                                     plainest.has_hung() ? ", or raise --time-limit" : "", plainest.log));
    }
    // It is many times slower, needs more registers and stack, and runs the dead code.
    const bool fails_alone = plainest.has_ended()
                                 ? !plainest.has_succeeded() && std::ranges::any_of(runs, &FileRun::has_succeeded)
                                 : plainest.verdict() != Verdict::kLoadFailure;
    if (!is_plainest(plainest) || !fails_alone || file_.is_trusted) return std::nullopt;
    if (plainest.has_ended() && plainest.build.fuses) return std::nullopt;  // A check of floats may be what fails.
    return only_plainest_fails(plainest, describe_ending(plainest));
  }

  [[nodiscard]] Replay only_plainest_fails(const FileRun& run, const std::string& ending) const {
    return without_bug(Verdict::kInvalid, fmt::format("only build {} ends in {}, so it cannot say what is "
                                                      "right\n{}{}To compare without it, give --builds {},O3.\n",
                                                      run.build_name(), ending, run.log,
                                                      run.has_hung() ? "Try a higher --time-limit.\n" : "",
                                                      is_ptx() ? "ptxas-O1" : "ptxas-O0"));
  }

  [[nodiscard]] Replay agreement(const FileRun& run) const {
    Replay result = without_bug(Verdict::kAgree);
    if (program_ != nullptr && !program_->notes().empty()) result.title += ", apart from what changes from run to run";
    if (run.exit_status != 0) result.details = fmt::format("Each ends in {}:\n{}", describe_ending(run), run.log);
    return result;
  }

  // `reference` is null for a failure to compile. A cure can be sought only for a failure that is steady.
  Replay accuse(const Failure& failure, const Build& build, const std::string& evidence, const FileRun* reference,
                bool is_steady = true) {
    if (is_ptx()) dynamic_cast<const PtxBuilds&>(kernel_->builds()).require_own_version(evidence);
    Replay result = {.failure = failure, .details = evidence};
    if (!evidence.empty() && !evidence.ends_with('\n')) result.details += '\n';
    const std::string what =
        failure.needs_running() ? std::string(name_of(failure.outcome.verdict)) : headline("", failure.outcome);
    result.title = fmt::format("{} in {}", what, failure.build);
    if (file_.flags.is_quick) return result;
    const CompileResult failing = subject_.code(build);
    result.explanation = subject_.explain(failure, build, [&](const BuildMode& mode) {
      return verdict_in({&mode, build.fuses}, reference);
    });
    result.title = fmt::format("{} in {}", headline(result.explanation.stage, failure.outcome), failure.build);
    std::vector<std::string> hiding;
    for (const BuildVerdict& other : result.explanation.builds) {
      if (is_pass(other.verdict) && !other.flags.empty()) hiding.push_back(other.flags);
    }
    if (!hiding.empty()) result.details += fmt::format("Each of these hides it: {}\n", fmt::join(hiding, "; "));
    const auto is_right = [&](const FileRun& run) {
      return is_pass(reference == nullptr ? run.verdict() : against(subject_, run, *reference).verdict);
    };
    name_bug(result, is_steady ? find_cure(file_, failure, build, is_right) : std::nullopt, failing, file_);
    return result;
  }

  FileSubject& subject_;
  WholeProgram* program_;  // One of these two is the subject.
  LoneKernel* kernel_;
  UserFile& file_;
  PatientRunner runner_;
  std::optional<std::string> checks_;  // What the sanitizer said, once it has run.
  int rounds_of_answers_ = 0;
};

}  // namespace

Replay inquire(FileSubject& subject, UserFile& file) { return Inquirer(subject, file).judge(); }

}  // namespace warpdiff
